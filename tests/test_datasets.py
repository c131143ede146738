import json
import shutil

import pytest
from PIL import Image

from helpers import write_folder
from vqarc.config.params import DatasetParams
from vqarc.datasets.ingest import ingest
from vqarc.errors import UserError
from vqarc.io import schemas


def ingested(folder, name, **params):
    params = {"path": str(folder), "images": str(folder)} | params
    ingest(DatasetParams(name=name, **params), folder.parent / "out")
    return {
        path.stem: schemas.read_rows(path) for path in (folder.parent / "out").glob("*.parquet")
    }


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


@pytest.mark.parametrize(
    ("name", "train", "test"),
    [
        ("daquar", "qa.894.raw.train.txt", "qa.894.raw.test.txt"),
        ("daquar-reduced", "qa.37.raw.train.txt", "qa.37.raw.reduced.test.txt"),
    ],
)
def test_daquar(tmp_path, name, train, test):
    files = {
        train: "what is here in the image1 ?\ncup, tea_pot\nhow many cups in this image2 ?\n2\n",
        test: "what is on the left of the image30 ?\nlamp\n",
    }
    tables = ingested(write(tmp_path / "d", files), name)
    assert [(q["question_id"], q["image"], q["question"]) for q in tables["questions"]] == [
        ("train-0", "image1.png", "what is here ?"),
        ("train-1", "image2.png", "how many cups ?"),
        ("0", "image30.png", "what is on the left of the image ?"),
    ]
    assert sorted(row["split"] for row in tables["splits"]) == ["test", "train", "validation"]
    assert [row["answer"] for row in tables["test_labels"]] == ["lamp"]
    assert [row["answer"] for row in tables["labels"]] == ["cup, tea_pot", "2"]


def test_fvqa_in_its_official_layout(tmp_path):
    facts = {
        "c": {
            "KB": "conceptnet",
            "e1": "/c/en/ambulance/n",
            "r": "/r/UsedFor",
            "e2": "/c/en/save_life",
        }
        | {"e2_label": "saving lives", "surface": "(ambulance,/r/UsedFor,saving lives)"},
        "d": {"KB": "dbpedia", "e1": "http://dbpedia.org/resource/Hot_dog", "r": "transnbhd"}
        | {
            "e2": "http://dbpedia.org/resource/Category:Fast_food",
            "surface": "*[[hotdog]] is [[food]]",
        },
        "w": {
            "KB": "webchild",
            "e1": "car",
            "r": "fast#f",
            "e2": "bus",
            "surface": "[[car]] beats [[bus]]",
        },
    }
    questions = {
        str(i): {"question": "What?", "answer": "it", "img_file": f"{i}.JPEG", "fact": [fact]}
        | {"visual_concept": "obj", "ans_source": "kb"}
        for i, fact in enumerate(facts)
    }
    files = {
        "new_dataset_release/all_fact_triples_release.json": facts,
        "new_dataset_release/all_qs_dict_release.json": questions,
    }
    for fold in range(5):
        files[f"Name_Lists/test_list_{fold}.txt"] = f"{fold % 3}.JPEG\n"
        files[f"Name_Lists/train_list_{fold}.txt"] = (
            f"{(fold + 1) % 3}.JPEG\n{(fold + 2) % 3}.JPEG\n"
        )
    folder = write(tmp_path / "d", files)
    pictures = folder / "new_dataset_release/images"
    pictures.mkdir()
    for i in range(3):
        Image.new("RGB", (8, 8 + i)).save(pictures / f"{i}.JPEG")

    tables = ingested(folder, "fvqa", images=str(pictures))
    assert [(f["subject"], f["relation"], f["object"], f["text"]) for f in tables["facts"]] == [
        ("ambulance", "UsedFor", "saving lives", "ambulance is used for saving lives"),
        ("Hot dog", "Category", "Fast food", "hotdog is food"),
        ("car", "Comparative", "bus", "car beats bus"),
    ]
    plain = ingested(folder, "fvqa", images=str(pictures), plain_facts=True)["facts"]
    assert plain[1]["text"] == "Hot dog belongs to the category of Fast food"
    assert all(row["sha256"] for row in tables["images"])
    assert tables["test_labels"][0]["query_type"] == "UsedFor|object|kb"
    tested = {(row["fold"], row["question_id"]) for row in tables["test_labels"]}
    assert tested == {(fold, str(fold % 3)) for fold in range(5)}
    assert not tested & {(row["fold"], row["question_id"]) for row in tables["labels"]}


def test_two_pictures_that_differ_only_in_format_may_be_in_two_splits(tmp_path):
    rows = "image,question,answer,split\na.jpg,Why?,x,train\na.png,Why?,y,test\n"
    folder = write(tmp_path / "d", {"questions.csv": rows})
    with pytest.raises(UserError, match="more than one split"):
        ingested(folder, "folder")
    for name in ("a.jpg", "a.png"):
        Image.new("RGB", (8, 8)).save(folder / name)
    assert [row["split"] for row in ingested(folder, "folder")["splits"]] == ["train", "test"]


def test_visual7w_hides_the_answers_place(tmp_path):
    pair = {"question": "Who?", "answer": "Zoe.", "multiple_choices": ["Bo.", "Al."], "type": "who"}
    images = [
        {"filename": f"v7w_{i}.jpg", "split": split, "qa_pairs": [pair | {"qa_id": i}]}
        for i, split in enumerate(["train", "val", "test"])
    ]
    tables = ingested(
        write(tmp_path / "d", {"dataset_v7w_telling.json": {"images": images}}), "visual7w"
    )
    assert tables["questions"][0]["choices"] == ["Al.", "Bo.", "Zoe."]
    assert [row["split"] for row in tables["splits"]] == ["train", "validation", "test"]
    joined = ingested(tmp_path / "d", "visual7w", learn_from_validation=True)["splits"]
    assert [row["split"] for row in joined] == ["train", "train", "test"]


def test_visual_genome_is_split_in_the_papers_proportions(tmp_path):
    images = [
        {"id": i, "qas": [{"qa_id": i, "question": "Who?", "answer": "Al."}]} for i in range(1000)
    ]
    tables = ingested(write(tmp_path / "d", {"question_answers.json": images}), "visual-genome")
    splits = [row["split"] for row in tables["splits"]]
    assert [splits.count(split) for split in ("train", "validation", "test")] == [501, 37, 462]


def test_cocoqa(tmp_path):
    columns = {"img_ids": "9", "questions": "what is it", "answers": "cat", "types": "0"}
    files = {
        f"{split}/{name}.txt": text for split in ("train", "test") for name, text in columns.items()
    }
    files |= {"train/img_ids.txt": "8", "val2014/COCO_val2014_000000000008.jpg": "8"}
    files |= {"val2014/COCO_val2014_000000000009.jpg": "9"}
    tables = ingested(write(tmp_path / "d", files), "cocoqa")
    assert [(q["question_id"], q["image"]) for q in tables["questions"]] == [
        ("train-0", "val2014/COCO_val2014_000000000008.jpg"),
        ("0", "val2014/COCO_val2014_000000000009.jpg"),
    ]


def test_a_folder_without_splits_is_split_by_image(tmp_path):
    folder = write_folder(tmp_path / "d", 20)
    text = (folder / "questions.csv").read_text()
    (folder / "questions.csv").write_text(text.replace(",split", ",note"))
    tables = ingested(folder, "folder")
    image_of = {row["question_id"]: row["image"] for row in tables["questions"]}
    placed = {(image_of[row["question_id"]], row["split"]) for row in tables["splits"]}
    splits = [split for _, split in placed]
    assert [splits.count(split) for split in ("train", "validation", "test")] == [14, 2, 4]

    shutil.rmtree(folder / "images")  # a team without the pictures gets the same splits
    assert ingested(folder, "folder")["splits"] == tables["splits"]


def test_copies_of_a_picture_stay_in_one_split(tmp_path):
    folder = write_folder(tmp_path / "d", 20)
    for number in range(10):
        shutil.copy(folder / "images/0.png", folder / f"images/{number + 1}.png")
    with pytest.raises(UserError, match="copies of one picture"):
        ingested(folder, "folder")
    text = (folder / "questions.csv").read_text()
    (folder / "questions.csv").write_text(text.replace(",split", ",note"))
    splits = ingested(folder, "folder", test_share=0.5)["splits"]
    assert len({row["split"] for row in splits[:22]}) == 1


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("gone.png,What?,red,test", "1 of 17 questions name a picture that is missing.*gone.png"),
        ("1.png,What?,red,test", "in more than one split: 1.png"),
        ("1.png,What?,red,later", "line 18: split should be"),
        ("1.png,??,red,train", "line 18: the question has no words"),
    ],
)
def test_faults_in_a_folder(tmp_path, extra, message):
    folder = write_folder(tmp_path / "d", 8)
    with (folder / "questions.csv").open("a") as file:
        print(extra, file=file)
    with pytest.raises(UserError, match=message):
        ingested(folder, "folder")


def test_a_supporting_fact_gives_the_query_type(tmp_path):
    files = {
        "questions.csv": "image,question,answer,fact_id\na.jpg,What?,Cups,f\nb.jpg,Why?,tea,f\n",
        "facts.csv": "id,subject,relation,object\nf,cup,UsedFor,tea\n",
    }
    tables = ingested(write(tmp_path / "d", files), "folder")
    types = {row["answer"]: row["query_type"] for row in tables["labels"] + tables["test_labels"]}
    assert types == {"Cups": "UsedFor|object|image", "tea": "UsedFor|object|kb"}


def test_a_duplicate_id_is_reported(tmp_path):
    files = {"Questions.CSV": "id,image,question,answer\n7,a.jpg,What?,x\n7,b.jpg,What?,y\n"}
    with pytest.raises(UserError, match="line 3: the id 7 is used twice"):
        ingested(write(tmp_path / "d", files), "folder")


def test_a_subset_is_used_only_on_request_and_is_recorded(tmp_path):
    folder = write_folder(tmp_path / "d", 8)
    (folder / "images/0.png").unlink()
    assert len(ingested(folder, "folder", subset=True)["questions"]) == 14
    assert schemas.made_by(tmp_path / "out/test_labels.parquet")["questions_left_out"] == 2

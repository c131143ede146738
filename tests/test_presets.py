"""Every preset runs, for a few steps, on a tiny folder in its dataset's layout."""

import json
import math
import shutil
from pathlib import Path

import pytest
import safetensors.torch
import timm
import torch
from PIL import Image

import vqarc
from helpers import COLORS, ROOT, run_stages, write_folder
from vqarc.app import presets, project
from vqarc.config.params import load_params
from vqarc.io import schemas


def write(folder, files, images=()):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    for number, name in enumerate(images):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (100, 10 + number), list(COLORS)[number % 4]).save(folder / name)


def regions(numbers):
    box = {"x": 0, "y": 0, "width": 5, "height": 5}
    return [{"id": number, "regions": [box | {"phrase": "a red cup"}]} for number in numbers]


def squad(folder):
    def entry(n, color):
        qa = {"id": str(n), "question": "What color is it?", "answers": [{"text": color}]}
        return {"context": f"Mr. Li has a cup. The cup is {color}.", "qas": [qa]}

    content = {"data": [{"paragraphs": [entry(*pair) for pair in enumerate(COLORS)]}]}
    write(folder, {"train-v1.1.json": content, "dev-v1.1.json": content})


def daquar(folder):
    pairs = [
        f"what is on the table in the image{n} ?\ncup{', lamp' * (n % 2)}\n" for n in range(1, 6)
    ]
    train, test = "".join(pairs[:3]), "".join(pairs[3:])
    files = {"qa.894.raw.train.txt": train, "qa.37.raw.train.txt": train}
    files |= {"qa.894.raw.test.txt": test, "qa.37.raw.reduced.test.txt": test}
    write(folder, files, [f"nyu_depth_images/image{n}.png" for n in range(1, 6)])


def fvqa(folder):
    fact = {"KB": "conceptnet", "e1": "cup", "r": "UsedFor", "e2": "drinking"}
    asked = {"question": "What is used for drinking?", "answer": "cup", "fact": ["f"]}
    asked |= {"visual_concept": "obj", "ans_source": "image"}
    files = {
        "standin_facts.json": {"f": fact, "g": fact | {"e2": "measuring"}},
        "new_dataset_release/all_qs_dict_release.json": {
            str(n): asked | {"img_file": f"{n}.jpg"} for n in range(5)
        },
        "descriptions.jsonl": "".join(
            f'{{"image": "{n}.jpg", "text": "a cup"}}\n' for n in range(5)
        ),
    }
    for fold in range(5):
        files[f"Name_Lists/test_list_{fold}.txt"] = f"{fold}.jpg"
        files[f"Name_Lists/train_list_{fold}.txt"] = "\n".join(
            f"{n}.jpg" for n in range(5) if n != fold
        )
    write(folder, files)


def visual7w(folder):
    pair = {"question": "Who is it?", "answer": "A man.", "multiple_choices": ["A cat.", "No one."]}
    images = [
        {
            "filename": f"v7w_{n}.jpg",
            "split": split,
            "qa_pairs": [pair | {"qa_id": n, "type": "who"}],
        }
        for n, split in enumerate(["train", "val", "test"])
    ]
    files = {"dataset_v7w_telling.json": {"images": images}}
    write(folder, files | {"region_descriptions.json": regions(range(3))})


def visual_genome(folder):
    images = [
        {"id": n, "qas": [{"qa_id": n, "question": "What?", "answer": "cup"}]} for n in range(6)
    ]
    write(folder, {"question_answers.json": images, "region_descriptions.json": regions(range(6))})


def cocoqa(folder):
    names = [f"COCO_val2014_{n:012d}.jpg" for n in range(4)]
    captions = {
        "images": [{"id": n, "file_name": name} for n, name in enumerate(names)],
        "annotations": [{"image_id": n, "caption": "a red cup"} for n in range(4)],
    }
    files = {"captions_val2014.json": captions}
    for split, ids in (("train", ["0", "1", "2"]), ("test", ["3"])):
        columns = {"questions": "what is the color", "answers": "red", "types": "2"}
        files |= {f"{split}/{name}.txt": f"{cell}\n" * len(ids) for name, cell in columns.items()}
        files[f"{split}/img_ids.txt"] = "\n".join(ids)
    write(folder, files, names)


def on_coco(folder):
    """VQAv2, OK-VQA, A-OKVQA and POPE together, with one question about each of four photos."""
    files = {}
    for part, ids in (("train", [1, 2, 3]), ("val", [4])):
        asked = [{"question_id": n, "image_id": n, "question": "What color?"} for n in ids]
        votes = ["red"] * 8 + ["pink"] * 2
        answered = [entry | {"answers": [{"answer": vote} for vote in votes]} for entry in asked]
        for prefix in ("v2_", ""):
            files[f"{prefix}OpenEnded_mscoco_{part}2014_questions.json"] = {"questions": asked}
            files[f"{prefix}mscoco_{part}2014_annotations.json"] = {"annotations": answered}
        more = {"choices": ["red", "tan"], "correct_choice_idx": 0, "direct_answers": votes}
        files[f"aokvqa/aokvqa_v1p0_{part}.json"] = [
            entry
            | more
            | {"question_id": f"q{entry['image_id']}", "difficult_direct_answer": False}
            for entry in asked
        ]
    line = {"question_id": 1, "image": "COCO_val2014_000000000004.jpg", "text": "Is there a cup?"}
    for sampling in ("random", "popular", "adversarial"):
        files[f"coco_pope_{sampling}.json"] = line | {"label": "no"}
    write(folder, files, [f"photos/{n:012d}.jpg" for n in range(1, 5)])


LAYOUTS = {"daquar": daquar, "fvqa": fvqa, "visual7w": visual7w, "visual-genome": visual_genome}
LAYOUTS |= {"cocoqa": cocoqa, "squad": squad, "folder": lambda folder: write_folder(folder, 8)}
LAYOUTS["everyday"] = LAYOUTS["folder"]
LAYOUTS |= dict.fromkeys(("vqav2", "okvqa", "aokvqa", "pope"), on_coco)


def random_model(folder, architecture, **options):
    """A timm model with random weights, for small pictures."""
    inputs = {"input_size": [3, 64, 64], "mean": [0.5] * 3, "std": [0.5] * 3}
    config = {"architecture": architecture, "model_args": options, "pretrained_cfg": inputs}
    write(folder, {"config.json": config})
    torch.manual_seed(0)
    weights = timm.create_model(architecture, **options).state_dict()
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    return folder


def stand_in_for_published(folder, dataset):
    """The published files describe the real pictures and questions, which are not here."""
    images = [f"image{n}.png" for n in range(1, 6)] + [f"v7w_{n}.jpg" for n in range(3)]
    question = "what is on the table ?" if dataset == "daquar" else "Who is it?"
    rows = "".join(f"{image},{question},It is a cup.\n" for image in images)
    for file in folder.iterdir():
        assert schemas.made_by(file)
        file.unlink()
        file.with_suffix(".csv").write_text("image,question,text\n" + rows)


def finish(preset, folder, monkeypatch, *settings):
    dataset = next(name for name in LAYOUTS if preset.startswith(name))
    LAYOUTS[dataset](folder / "data")
    squad(folder / "squad")
    own_squad = folder / "squad" if preset == "fvqa-paper" else None
    full = presets.preset_params(preset, folder / "data", "fast", bool(own_squad), ()).model_dump()
    quick = ["folds=[0]", "pretrain.reader.epochs=1", "evaluate.resamples=100"]
    quick += [
        f"readers.{name}.epochs={min(r['epochs'], 2)}"
        for name, r in full["readers"].items()
        if "epochs" in r
    ]
    if full["focus"]["source"] in ("captioner", "witnesses"):
        quick.append("focus.source=none")
    if full["features"]["model"]:
        quick.append(f"features.model={random_model(folder.parent / 'tiny', 'test_resnet')}")
    if full["describe"]["source"] == "dense":  # it has tests of its own, and takes seconds
        quick.append("describe.source=none")
    if preset.startswith("squad"):
        quick += ["dataset.name=folder"]
    project.init(
        folder / "p", preset, folder / "data", squad=own_squad, settings=[*quick, *settings]
    )
    assert str(folder) not in (folder / "p/params.yaml").read_text()
    if (published := folder / "p/data/published" / dataset).exists() and dataset != "squad":
        stand_in_for_published(published, dataset)
    monkeypatch.chdir(folder / "p")
    assert list(run_stages(load_params()))[-1] == "report"
    return load_params()


@pytest.mark.parametrize("preset", sorted(set(presets.preset_names()) - {"sample", "unlabelled"}))
def test_a_preset_runs(preset, tmp_path, monkeypatch):
    params = finish(preset, tmp_path, monkeypatch)
    for name, reader in params.readers.items():
        metrics = json.loads(Path(f"results/{name}/metrics.json").read_text())
        assert 0 <= metrics["top1"] <= 100 and f"| {name} " in Path("tables.md").read_text()
        assert ("wups_0.9" in metrics) == params.evaluate.wups
        if getattr(reader, "epochs", 0):
            last_epoch = json.loads(Path(f"data/curves/{name}/fold0/metrics.json").read_text())
            assert math.isfinite(last_epoch["loss"])
    if params.pretrain.source == "squad":
        assert json.loads(Path("data/pretrained/metrics.json").read_text())["questions"] == 4


@pytest.mark.parametrize("tuned", [False, True])
def test_the_cnn_answers_about_a_new_picture_and_tunes_vgg_if_asked(tuned, tmp_path, monkeypatch):
    vgg = random_model(tmp_path.parent / "vgg", "vgg11", mlp_ratio=0.004)
    settings = [f"readers.cnn.tune_image_model={tuned}", "readers.cnn.tuning_rate=0.05"]
    settings += [f"features.model={vgg}", "dataset.validation_share=0"]
    finish("daquar-cnn", tmp_path, monkeypatch, *settings)
    weights = safetensors.torch.load_file("models/cnn/fold0/weights.safetensors")
    start = safetensors.torch.load_file(vgg / "model.safetensors")["features.0.weight"]
    if tuned:
        end = weights["image_model.network.features.0.weight"]
        assert not torch.equal(end, start) and torch.allclose(end, start, atol=0.02)
    else:
        assert not [name for name in weights if name.startswith("image_model")]
    answer = vqarc.Answerer(run="cnn").ask(ROOT / "data/sample/images/cat.jpg", "what is here ?")
    assert answer.answer.startswith("cup") and answer.evidence == []


def test_a_preset_without_its_data_is_refused_at_once(tmp_path):
    daquar(tmp_path / "data")
    with pytest.raises(vqarc.UserError, match="needs dataset_v7w_telling"):
        project.init(tmp_path / "new", "visual7w-qanet", tmp_path / "data")
    shutil.rmtree(tmp_path / "data/nyu_depth_images")
    with pytest.raises(vqarc.UserError, match="needs the pictures"):
        project.init(tmp_path / "new", "daquar-cnn", tmp_path / "data")
    assert not (tmp_path / "new").exists()

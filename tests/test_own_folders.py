"""A user's questions and facts, in the layouts that other tools write."""

import base64
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from vqarc.config.params import DatasetParams
from vqarc.datasets import folder
from vqarc.errors import UserError
from vqarc.io.facts import read_facts


def load(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    params = DatasetParams(name="folder", path=str(root), images=str(root))
    return folder.load(params, root / "scratch")


@pytest.mark.parametrize(
    "table",
    [
        "A,B,C,D,answer\nowl,cat,,hen,D\nfox,elk,,,a",
        "option_1,option_2,option_3,answer\nowl,cat,hen,3\nfox,elk,,1",
        "options,answer\nowl|cat|hen,2\nfox|elk,0",
        "choices,answer\nowl|cat|hen,(C) hen\nfox|elk,The Fox.",
        """choices,answer\n"['owl', 'cat', 'hen']",C.\n['fox' 'elk'],fox""",
    ],
)
def test_choices_and_their_answers(tmp_path, table):
    header, *lines = table.split("\n")
    content = "\n".join([f"image,question,{header}", *(f"a.jpg,Which?,{line}" for line in lines)])
    assert [
        (q.choices, q.answer) for q in load(tmp_path, {"questions.csv": content}).questions
    ] == [
        (["owl", "cat", "hen"], "hen"),
        (["fox", "elk"], "fox"),
    ]


def test_a_choice_is_never_taken_for_an_index_and_an_unclear_index_is_refused(tmp_path):
    header = "image,question,choices,answer\n"
    table = header + "a.jpg,How many?,3|2|1,1\na.jpg,Which grade?,B|A,A"
    assert [q.answer for q in load(tmp_path, {"questions.csv": table}).questions] == ["1", "A"]
    with pytest.raises(UserError, match=r"line 2: .*from 0 or from 1"):
        load(tmp_path, {"questions.csv": header + "a.jpg,Which?,owl|cat|hen,1"})


@pytest.mark.parametrize(
    "answers",
    [["rug", "mat", "mat"], "['rug', 'mat', 'mat']", [{"answer": a} for a in ("mat", "rug")]],
)
def test_a_list_of_answers_has_the_commonest_first(tmp_path, answers):
    line = json.dumps({"image": "a.jpg", "question": "What?", "answers": answers})
    (question,) = load(tmp_path, {"questions.jsonl": line}).questions
    assert (question.answer, question.votes[-1]) == ("mat", "rug")


def test_folders_give_the_splits(tmp_path):
    table = "file_name,question,answer\n{}.jpg,What?,x\n".format
    files = {"train/metadata.csv": table("a"), "test/metadata.csv": table("a")}
    found = load(tmp_path / "hub", files).questions
    assert [(q.image, *q.splits) for q in found] == [
        ("test/a.jpg", "test"),
        ("train/a.jpg", "train"),
    ]
    files = {"questions.csv": table("a") + "b.jpg,What?,x", "Val/a.jpg": "", "train/b.jpg": ""}
    assert [q.splits for q in load(tmp_path / "own", files).questions] == [
        ["validation"],
        ["train"],
    ]


def test_pictures_in_the_cells(tmp_path):
    file = io.BytesIO()
    Image.effect_noise((400, 400), 50).save(file, "PNG")
    picture = file.getvalue()
    table = f"image\tquestion\tanswer\n{base64.b64encode(picture).decode()}\tWhat?\tx"
    (tmp_path / "hub/data").mkdir(parents=True)
    rows = [{"image": {"bytes": picture, "path": None}, "question": "What?", "answer": "x"}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "hub/data/train-00000-of-00001.parquet")
    for dataset in (load(tmp_path / "tsv", {"questions.tsv": table}), load(tmp_path / "hub", {})):
        assert dataset.images[dataset.questions[0].image].read_bytes() == picture


def test_conceptnet_is_read_as_plain_words(tmp_path):
    triples = [
        ("/r/MadeOf", "/c/en/tea_pot/n", "/c/en/clay"),
        ("/r/IsA", "/c/fr/chat", "/c/en/cat"),
    ]
    lines = ["relation,subject,object", *map(",".join, triples)]
    (tmp_path / "facts.csv").write_text("\n".join(lines))
    assertions = "".join("\t".join(["/a/[x]", *triple, "{}\n"]) for triple in triples)
    (tmp_path / "assertions.csv.gz").write_bytes(gzip.compress(assertions.encode()))
    for name in ("facts.csv", "assertions.csv.gz"):
        (fact,) = read_facts(tmp_path / name)
        assert (fact.subject, fact.text) == ("tea pot", "tea pot is made of clay")

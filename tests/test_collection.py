import json
import shutil

import pytest

import vqarc
from helpers import PLUGIN, paint, run_stages
from vqarc.app import project
from vqarc.app.cli import app
from vqarc.app.upgrade import upgrade
from vqarc.config.params import load_params
from vqarc.io import store
from vqarc.io.tables import read_table
from vqarc.retrieval import index

PARAGRAPHS = """image,text,kind,x0,y0,x1,y1
beach.jpg,A boy is flying a kite on the beach.,caption
beach.jpg,There is a kite at the top.,object,5,5,50,40
park.jpg,A dog is running in a park.,caption
park.jpg,There is a dog in the middle.,object,10,10,60,60
park.jpg,The dog is brown.,object,10,10,60,60
lunch.jpg,A hot dog on a plate.,caption
lunch.jpg,There is a knife on the left.,object,0,0,9,30
street.jpg,A red bus on a street.,caption
street.jpg,"The text reads ""ZORBLAX"".",text,3,3,20,9
=<b>.jpg,</script><script>alert(1)</script>,caption
"""


@pytest.fixture(scope="module")
def answerer():
    return vqarc.Answerer()


@pytest.fixture
def shared(tmp_path):
    (tmp_path / "paragraphs.csv").write_text(PARAGRAPHS)
    return tmp_path / "paragraphs.csv"


def images(results):
    return [result.image for result in results]


def test_find_goes_by_meaning_words_and_read_text(shared, answerer):
    collection = vqarc.Collection(shared, answerer)
    (hit,) = collection.find("a child playing with a kite by the sea")
    assert hit.image == "beach.jpg" and hit.evidence[1].box == (5, 5, 50, 40)
    assert images(collection.find("puppy")) == images(collection.find("DOGS")) == ["park.jpg"]
    assert images(collection.find("hot dog", top=1)) == ["lunch.jpg"]
    assert images(collection.find("food")) == ["lunch.jpg"]
    assert images(collection.find("a person")) == ["beach.jpg"]
    assert images(collection.find("a sign that says zorblax")) == ["street.jpg"]
    for query in ("a volcano erupting", 'NEAR("a" OR *', "the"):
        assert collection.find(query).summary() == "Nothing fits."
    with pytest.raises(vqarc.UserError, match="query has no words"):
        collection.find("?")


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("kb.csv", "subject,relation,object\nknife,UsedFor,cutting bread\nkite,UsedFor,fun"),
        ("kb.txt", "A knife is used for cutting bread.\nA kite is used for fun."),
    ],
)
def test_find_goes_by_facts_whose_index_is_kept(shared, tmp_path, monkeypatch, name, facts):
    (tmp_path / name).write_text(facts)
    index.KnowledgeBase.read(tmp_path / name)
    monkeypatch.delattr(index, "read_facts")
    collection = vqarc.Collection(shared, vqarc.Answerer(kb=tmp_path / name))
    (hit,) = collection.find("something to cut bread with")
    assert [sentence.kind for sentence in hit.evidence] == ["fact", "object"]
    assert hit.image == "lunch.jpg"
    assert collection.ask("Is there any bread?").tally() == {"no": 5}  # a fact is not seen


def test_ask_gives_a_row_for_each_picture_and_does_not_guess(shared, answerer):
    collection = vqarc.Collection(shared, answerer)
    table = collection.ask("Is there a dog?").to_pandas()
    assert table[table["answer"] == "yes"]["image"].tolist() == ["park.jpg"] and len(table) == 5
    assert collection.ask("What color is the dog?").tally() == {None: 4, "brown": 1}
    with pytest.raises(vqarc.UserError, match="focus needs the pictures"):
        collection.ask("Is there a dog?", focus=True)


@pytest.mark.parametrize(
    ("paragraph", "question", "answer"),
    [
        ("It is indoors.", "Is it indoors?", "yes"),
        ("It is outdoors.", "Is it indoors?", "no"),
        ("A cat sleeps on a red sofa.", "What color is the couch?", "red"),
        ("There is a pizza.", "Is there any food?", "yes"),
        ("There is a hot dog.", "Are there animals?", "no"),
        ("There is a girl.", "Is there a child?", "yes"),
        ("There is no dog in the park.", "Is there a dog?", "no"),
    ],
)
def test_what_a_paragraph_says_outright_is_the_answer(answerer, paragraph, question, answer):
    given = {"a": [vqarc.Sentence(paragraph, score=0.9)]}
    (found,) = answerer.ask_many([vqarc.Query("a", question)], given, focus=False, guess=False)
    assert found.answer == answer and found.evidence
    assert found.confidence + sum(other.confidence for other in found.alternatives) < 1.001


def test_the_commands_print_and_write(shared, tmp_path, capsys):
    def run(command, *arguments):
        app([command, str(shared), *map(str, arguments)], standalone_mode=False)
        return capsys.readouterr().out

    assert set(json.loads(run("find", "kite", "--json"))) == {"image", "score", "evidence"}
    assert run("ask", "Is there a dog?", "-o", tmp_path / "out.html") == "no: 4, yes: 1\n"
    assert "<script>alert" not in (tmp_path / "out.html").read_text()
    run("ask", "Is there a dog?", "-o", tmp_path / "out.csv")
    assert "\n'=<b>.jpg,no," in (tmp_path / "out.csv").read_text()
    (tmp_path / "q.csv").write_text("image,question\nPark,What color is the dog?")
    assert json.loads(run("ask", "--questions", tmp_path / "q.csv"))["answer"] == "brown"
    with pytest.raises(vqarc.UserError, match="would be overwritten"):
        run("find", "kite", "-o", shared)


def test_a_changed_file_or_a_damaged_index_is_indexed_again(shared, answerer, tmp_path):
    with store.elsewhere(tmp_path / "store"):
        vqarc.Collection(shared, answerer)
        shared.write_text(PARAGRAPHS.replace("kite", "drone").replace("street.jpg", "road.jpg"))
        collection = vqarc.Collection(shared, answerer)
        assert images(collection.find("drone")) == ["beach.jpg"]
        assert images(collection.find("bus")) == ["road.jpg"]
        for file in (tmp_path / "store/collections").iterdir():
            file.unlink()
            file.write_text("damaged" * 100)
        assert len(vqarc.Collection(shared, answerer).images) == 5
    with store.elsewhere(shared):  # where nothing can be written
        assert images(vqarc.Collection(shared, answerer).find("bus")) == ["road.jpg"]


@pytest.fixture
def painted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "painted.py").write_text(PLUGIN)
    (tmp_path / "photos").mkdir()
    paint(tmp_path / "photos/a.png", "red", "cup", 201)
    paint(tmp_path / "photos/b.png", "blue", "hat", 202)
    return tmp_path / "photos"


def test_only_what_changed_in_a_folder_is_described_again(painted, monkeypatch):
    answerer = vqarc.Answerer(source="painted:Painted")
    (painted / "broken.png").write_text("no picture")
    collection = vqarc.Collection(painted, answerer)
    assert collection.images == ["a.png", "b.png"] and list(collection.broken) == ["broken.png"]
    assert images(collection.find("a hat"))[0] == "b.png"

    (painted / "broken.png").unlink()
    (painted / "b.png").rename(painted / "c.png")
    seen, describe = [], answerer.builder.describe
    monkeypatch.setattr(answerer.builder, "describe", lambda p: seen.append(p.path) or describe(p))
    assert vqarc.Collection(painted, answerer).images == ["a.png", "c.png"]
    shutil.copy(painted / "c.png", painted / "a.png")
    collection.refresh()
    assert [path.name for path in seen] == ["c.png", "a.png"]
    assert collection.ask("Is there a cup?").tally() == {"no": 2}
    assert sorted(path.name for path in painted.iterdir()) == ["a.png", "c.png"]


def test_a_project_needs_no_answers_until_it_learns(painted, tmp_path, monkeypatch):
    (painted / "questions.csv").write_text("image,question,answer\na,Is there a cup?,")
    settings = ["describe.source=painted:Painted", "focus.source=none"]
    project.init(tmp_path / "project", None, painted, settings=settings)
    monkeypatch.chdir(tmp_path / "project")
    assert list(run_stages(load_params())) == ["check", "ingest", "describe", "index", "answer"]
    (row,) = read_table(tmp_path / "project/results/answers.csv", ["answer"])
    assert row.text("answer") == "yes"
    assert images(vqarc.Collection("data/collection").find("something blue"))[0] == "b.png"

    params = tmp_path / "project/params.yaml"
    params.write_text(params.read_text().replace("name: unlabelled", "name: folder"))
    with pytest.raises(vqarc.UserError, match="vqarc upgrade"):
        next(run_stages(load_params()))
    upgrade(tmp_path / "project")
    assert "stages.train" in (tmp_path / "project/dvc.yaml").read_text()

import json
import shutil
from dataclasses import replace
from functools import partial

import pytest

import vqarc
from helpers import PHOTOS, ROOT, paint, run, run_stages, write_folder
from vqarc.answering.batch import answer_all, read_jobs
from vqarc.app import project
from vqarc.app.evaluate import evaluate
from vqarc.config.params import DatasetParams, load_params
from vqarc.evaluation.outcomes import load_outcomes
from vqarc.io.image_names import list_images
from vqarc.io.paragraphs import Paragraph, read_paragraphs
from vqarc.io.parts import Parts
from vqarc.io.tables import read_table
from vqarc.records.question import Asked
from vqarc.text.answers import answer_key

CAT, COFFEE = PHOTOS / "cat.jpg", PHOTOS / "coffee.jpg"
FORMAT_1 = ROOT / "tests/stored/format1"


@pytest.fixture(scope="module")
def answerer():
    return vqarc.Answerer(kb=ROOT / "data/sample/facts.csv")


def test_an_untrained_install_answers_with_a_box_as_evidence():
    answer = json.loads(run("vqarc", "ask", CAT, "What animal is this?", "--json").stdout)
    assert answer["answer"].lower().endswith(("cat", "feline")) and 0.3 < answer["confidence"] <= 1
    assert set(answer) == {"answer", "confidence", "alternatives", "evidence", "note"}
    assert "captioner" in answer["evidence"][0]["witnesses"]
    assert any(len(sentence["box"] or []) == 4 for sentence in answer["evidence"])


def test_a_fact_is_evidence(answerer):
    answer = answerer.ask(COFFEE, "What is the spoon used for?")
    assert "stirring" in answer.answer
    assert (answer.evidence[0].text, answer.evidence[0].fact_id) == (
        "spoon is used for stirring",
        "spoon-1",
    )


def test_choices_restrict_the_answer_in_any_order(answerer):
    choices = ["a dog", "a cat", "a horse"]
    answer = answerer.ask(CAT, "What animal is this?", choices)
    assert answer.answer == "a cat" and answer == answerer.ask(
        CAT, "What animal is this?", choices[::-1]
    )


def test_a_false_premise_gets_no_answer_and_the_reason(answerer):
    answer = answerer.ask(CAT, "What color is the giraffe?")
    assert (answer.answer, answer.confidence, answer.evidence) == (None, 0, [])
    assert "There is no giraffe." in answer.note
    assert answerer.ask(CAT, "What color is the cat?").answer


@pytest.mark.parametrize("focus", [True, False])
def test_presence_and_counts(focus):
    asked = ["Is there a cat?", "Is there a bus?", "How many cats are there?"]
    answers = vqarc.Answerer(focus=focus).ask_many(vqarc.Query(CAT, q) for q in asked)
    assert [answer.answer for answer in answers] == ["yes", "no", "1"]
    assert "bus" in answers[1].evidence[0].text
    assert any(sentence.box for sentence in answers[0].evidence)


def test_with_focus_a_shorter_paragraph_is_read():
    answerer = vqarc.Answerer()
    short, whole = answerer.paragraph_to_read(COFFEE), answerer.describe(COFFEE)
    assert any("a spoon" in s.text and s.box for s in short) and len(short) < len(whole)
    assert vqarc.Answerer(focus=False).paragraph_to_read(COFFEE) == whole
    assert vqarc.Answerer(profile="fast").paragraph_to_read(COFFEE) == whole


def test_a_broken_picture_does_not_cost_the_other_answers(answerer, tmp_path):
    shutil.copy(CAT, tmp_path)
    (tmp_path / "cut.jpg").write_bytes(COFFEE.read_bytes()[:3000])
    table = "Id,image,question,Answer\n007,cut.jpg,Is there a cat?,a\n008,cat,Is there a cat?,b"
    (tmp_path / "q.csv").write_text(table)
    broken, whole = answer_all(
        answerer, read_jobs(tmp_path / "q.csv", tmp_path, list_images(tmp_path), tmp_path)
    )
    assert broken["answer"] is None and "cut short" in broken["error"]
    assert answer_key(whole["answer"]) == "yes" and whole["error"] is None
    assert (whole["Id"], whole["given_Answer"], whole["given_image"]) == ("008", "b", "cat")


def test_symbols_letters_and_long_answers_come_through(tmp_path):
    title = "A Short History of Domestic Cats in the Harbour Towns of Northern Portugal and Galicia"
    facts = ["The cat has the grade A+.", "The cat is <3 years old.", "The cat takes vitamin A."]
    facts += ["The number of the cat's chip is KT-2290-BB-71834-XY-0052-Q."]
    (tmp_path / "kb.txt").write_text("\n".join([*facts, f'The book about the cat is "{title}".']))
    ask = partial(vqarc.Answerer(kb=tmp_path / "kb.txt", source="objects").ask, CAT)
    graded = ask("Which grade has the cat?", ["A+", "A-", "A"])
    assert graded.answer == "A+" and len(graded.alternatives) == 2
    assert ask("How many years old is the cat?", ["<3", ">3", "-3"]).answer == "<3"
    assert ask("Which vitamin does the cat take?", ["A", "B", "C"]).evidence[0].text == facts[2]
    assert ask("What is the title of the book about the cat?").answer.strip('"') == title
    assert ask("What is the number of the cat's chip?").answer == "KT-2290-BB-71834-XY-0052-Q"
    with pytest.raises(vqarc.UserError, match="English"):
        ask("Welche Farbe hat die Katze?")


def test_a_damaged_retriever_is_named(tmp_path):
    model = shutil.copytree(FORMAT_1 / "model", tmp_path / "model")
    (model / "retriever/classifier.safetensors").write_text("cut")
    with pytest.raises(vqarc.UserError, match="retriever is damaged"):
        vqarc.Answerer(run=model, source="none").ask(CAT, "What is it?")


def test_without_focus_a_later_question_runs_no_vision_model(answerer, monkeypatch):
    answerer.describe(CAT)
    monkeypatch.delattr(Parts, "run")
    assert vqarc.Answerer(focus=False).ask(CAT, "Which animal is shown?").answer == "cat"


@pytest.mark.parametrize(
    ("image", "question", "message"),
    [
        (CAT, " ", "no words"),
        (CAT, "why " * 300, "over the limit"),
        ("gone.jpg", "Why?", "gone.jpg: No such"),
    ],
)
def test_bad_input(answerer, image, question, message):
    with pytest.raises(vqarc.UserError, match=message):
        answerer.ask(image, question)


def test_a_run_answers_a_file_of_questions_as_the_pipeline_did(finished_project, tmp_path):
    model = shutil.copytree(finished_project / "models/span/fold0", tmp_path / "model")
    shutil.copy(finished_project / "plugins/painted.py", tmp_path)
    data = finished_project / "data/input"
    command = [
        "vqarc",
        "ask",
        data / "images",
        "--questions",
        data / "questions.csv",
        "-o",
        "out.csv",
    ]
    run(*command, "--run", model, "--source", "painted:Painted", cwd=tmp_path, HF_HUB_OFFLINE="1")
    answers = [row.text("answer") for row in read_table(tmp_path / "out.csv", ["answer"])]
    predictions = list(read_table(finished_project / "results/span/predictions.csv", ["answer_1"]))
    assert len(answers) == 120 and len(predictions) == 30
    assert all(answers[int(row.text("question_id"))] == row.text("answer_1") for row in predictions)


def test_a_run_uses_own_facts_with_a_relation_it_never_saw(finished_project, tmp_path, monkeypatch):
    monkeypatch.chdir(finished_project)
    paint(tmp_path / "new.png", "green", "pen", 250)
    (tmp_path / "kb.csv").write_text("subject,relation,object\npen,kept in,drawer\n")
    answerer = vqarc.Answerer(run="span", kb=tmp_path / "kb.csv", source="painted:Painted")
    answer = answerer.ask(tmp_path / "new.png", "What is it kept in?", ["drawer", "garden"])
    assert answer.answer == "drawer"
    asked = Asked("0", "", "What is it kept in?", [], "")
    (case,) = answerer.builder.build(vqarc.Picture(tmp_path / "new.png"), [asked])
    assert case[0].text == "pen kept in drawer"  # ahead of the run's own facts
    with pytest.raises(vqarc.UserError, match="this project has span"):
        vqarc.Answerer(run="spam")


def test_files_of_format_1_still_open(finished_project, tmp_path, monkeypatch):
    sentence = vqarc.Sentence("The cup is red.", "object", 0.5, (1, 2, 30, 20))
    assert read_paragraphs(FORMAT_1 / "paragraphs.parquet") == {
        "a.png": Paragraph([sentence], "ab12", (40, 30))
    }

    monkeypatch.chdir(finished_project)
    paint(tmp_path / "new.png", "blue", "key", 251)
    answerer = vqarc.Answerer(run=FORMAT_1 / "model", source="painted:Painted")
    assert answerer.ask(tmp_path / "new.png", "What color is it?").answer == "blue"
    answer = answerer.ask(tmp_path / "new.png", "What is it used for?")
    assert (answer.answer, answer.evidence[0].fact_id) == ("locking", "3")


def test_ask_gives_the_context_and_answer_of_predict_for_every_test_question_of_the_sample(
    tmp_path, monkeypatch
):
    project.init(
        tmp_path,
        None,
        None,
        settings=["readers.open-ended=null", "readers.span.epochs=1", "describe.source=objects"],
    )
    monkeypatch.chdir(tmp_path)
    assert "predict" in run_stages(load_params())
    outcomes, answerer = load_outcomes("span", [0]), vqarc.Answerer(run="span")
    asked = [replace(o.asked, image=str(PHOTOS / o.asked.image)) for o in outcomes]
    assert len(asked) > 40
    for outcome, (context, reading, _) in zip(outcomes, answerer.answer(asked), strict=True):
        assert (context, [*reading.answers][:1]) == (outcome.context, outcome.answers[:1])


def test_a_project_with_few_questions_keeps_what_the_shipped_reader_knows(tmp_path, monkeypatch):
    data = write_folder(tmp_path / "data", 12)
    (data / "facts.csv").unlink()
    alone = ["readers.span=null", "readers.open-ended=null", "describe.source=none"]
    project.init(tmp_path / "project", None, data, settings=[*alone, "focus.source=none"])
    monkeypatch.chdir(tmp_path / "project")
    assert "report" in run_stages(load_params())
    answerer = vqarc.Answerer(run="everyday", source="objects")
    asked = ["What animal is this?", "Is there a cat?", "Is there a bus?"]
    assert [answerer.ask(CAT, question).answer for question in asked] == ["cat", "yes", "no"]


def test_evaluate_reports_the_default_reader_with_its_replies(tmp_path):
    shutil.copy(CAT, tmp_path)
    (tmp_path / "questions.csv").write_text("image,question,answer\ncat,What animal is this?,cat")
    params = DatasetParams(name="folder", path=str(tmp_path), images=str(tmp_path))
    evaluate(params, "test", None, tmp_path / "out", False, {"run": None})
    assert json.loads((tmp_path / "out/metrics.json").read_text())["top1"] == 100
    assert "The animal is a cat." in (tmp_path / "out/report.html").read_text()

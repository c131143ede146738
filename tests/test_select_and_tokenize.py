import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples_of, tiny_vectors
from vqarc.config.params import SelectParams, WordParams
from vqarc.context.padding import Contexts
from vqarc.context.select import select
from vqarc.context.tokenize import tokenize
from vqarc.context.vectors import WordVectors, write_vectors
from vqarc.errors import UserError
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.words import split_words

sentences = st.lists(st.text("ab .é猫", min_size=1, max_size=30).map(Sentence), max_size=12)


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    return tiny_vectors(tmp_path_factory.mktemp("vectors"))


@given(sentences, st.integers(1, 60), st.booleans())
def test_a_context_keeps_to_its_limit_and_cuts_only_what_could_never_fit(
    paragraph, limit, by_question
):
    chosen = select(
        "ab?", paragraph, [], [], SelectParams(max_words=limit, by_question=by_question)
    )
    assert sum(len(split_words(sentence.text)) for sentence in chosen) <= limit
    too_long = [s.text for s in paragraph if len(split_words(s.text)) > limit]
    assert all(s in paragraph or any(s.text in text for text in too_long) for s in chosen)


def test_facts_come_first_and_the_question_decides_what_stays():
    paragraph = [Sentence("The sky is blue."), Sentence("The cup is red."), Sentence("A cup.")]
    facts = [Sentence(text, "fact") for text in ("cups hold tea", "cups break")]
    chosen = select(
        "What color is the cup?", paragraph, [], facts, SelectParams(max_words=9, max_facts=1)
    )
    assert [sentence.text for sentence in chosen] == ["cups hold tea", "The cup is red."]


def test_a_shared_sentence_is_stored_once(vectors):
    cases = [(Asked(str(i), "", "Why?", [], ""), [Sentence("The cup is red.")]) for i in range(50)]
    tokens = tokenize(cases, vectors)
    assert tokens.texts["text"].to_pylist() == ["Why?", "The cup is red."]
    assert tokens.examples["sentences"].to_pylist() == [[1]] * 50


@given(sentences)
def test_each_position_leads_back_to_its_own_word(vectors, paragraph):
    (example,) = examples_of([(Asked("0", "", "Why?", [], ""), paragraph)], vectors)
    words = [word for sentence in paragraph for word in split_words(sentence.text)]
    places = np.arange(1, example.length)
    assert Contexts([example]).quote(0 * places, places, places) == words


def test_glove_and_both_word2vec_formats_agree(tmp_path):
    rows = {"cat": [1.0, 2.0], "dog": [3.0, 0.5]}
    text = "".join(f"{word} {x} {y}\n" for word, (x, y) in rows.items())
    binary = b"".join(
        f"{w} ".encode() + np.float32(row).tobytes() + b"\n" for w, row in rows.items()
    )
    files = {
        "glove.txt": text.encode(),
        "w2v.txt": f"2 2\n{text}".encode(),
        "w2v.bin": b"2 2\n" + binary,
    }
    hashes = set()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        write_vectors(tmp_path / "out", WordParams(file=str(tmp_path / name)))
        hashes.add(WordVectors(tmp_path / "out").sha256)
    assert len(hashes) == 1
    assert WordVectors(tmp_path / "out").rows(["Dog", "emu"]) == [[1], [2]]

    (tmp_path / "short.txt").write_text(text + "emu 1.0\n")
    with pytest.raises(UserError, match="line 3: not a word and 2 numbers"):
        write_vectors(tmp_path / "out", WordParams(file=str(tmp_path / "short.txt")))

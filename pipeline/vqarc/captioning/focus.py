"""Focus: a few more sentences about what one question asks, from the stored vision features."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import batched, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from vqarc.captioning.cluster import work_through
from vqarc.captioning.imported import file_provenance, match_described, refuse_changed
from vqarc.captioning.phrases import hedged
from vqarc.config.params import DescribeParams, FocusParams
from vqarc.console import say, track
from vqarc.errors import UserError, some_of
from vqarc.io.files import hash_file
from vqarc.io.focus import Focus, Focuses, find_focus, read_focus, with_choices
from vqarc.io.images import BrokenImageError, Picture, blaming
from vqarc.io.ingested import ImageFiles
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence
from vqarc.text.answers import normalise

if TYPE_CHECKING:
    from vqarc.captioning.captioner import Captioner, Reply

_PROMPT = "{question} Answer in one word."
_QUESTIONS_AT_ONCE = 32  # attention over one tree grows with the square of its size
_MOST_SENTENCES = 4

type Questions = Mapping[str, Sequence[Asked]]  # by image
type Request = tuple[Picture, Sequence[Asked]]


class FocusSource(Protocol):
    provenance: dict[str, Any]
    pictures_at_once: int

    def focus_on(self, requests: Sequence[Request]) -> list[dict[str, Focus]]:
        """For each picture, by the question's name in a focus file."""


def load_focus_source(params: FocusParams) -> FocusSource:
    if params.source == "witnesses":
        from vqarc.captioning.witnesses import Witnesses

        return Witnesses(params)
    if params.source == "matcher":
        from vqarc.captioning.choice_fit import ChoiceFit

        return ChoiceFit(params)
    return CaptionerFocus(params)


class CaptionerFocus:
    """The captioner's likeliest replies, as sentences that any reader can read."""

    def __init__(self, params: FocusParams) -> None:
        from vqarc.captioning.captioner import load_captioner

        self._captioner = load_captioner(params.captioner, params.captioner_url, params.precision)
        self.pictures_at_once = self._captioner.pictures_at_once
        self.provenance: dict[str, Any] = {
            "captioner": self._captioner.provenance,
            "prompts": [_PROMPT],
        }

    def focus_on(self, requests: Sequence[Request]) -> list[dict[str, Focus]]:
        return _ask(self._captioner, [(p, [q.question for q in own]) for p, own in requests])


def _ask(
    captioner: Captioner, asked: Sequence[tuple[Picture, Sequence[str]]]
) -> list[dict[str, Focus]]:
    from vqarc.captioning.captioner import Prompt

    def prompt(question: str) -> Prompt:
        return Prompt(_PROMPT.format(question=_tidy(question)), "", 5, r"[.,\n]", 6, 0.03)

    found: list[dict[str, Focus]] = [{} for _ in asked]
    rounds = [batched(sorted(set(own)), _QUESTIONS_AT_ONCE, strict=False) for _, own in asked]
    for turn in zip_longest(*rounds, fillvalue=()):
        requests = [(p, list(map(prompt, own))) for (p, _), own in zip(asked, turn, strict=True)]
        for row, answered in enumerate(captioner.reply_many(requests)):
            for question, replies in zip(turn[row], answered, strict=True):
                direct = replies[0].text if replies else ""
                found[row][question] = Focus(_tell(replies), direct, asked[row][0].sha256)
    return found


def _tidy(question: str) -> str:
    question = re.sub(r"[\s?]+$", "", question.strip())
    return question[:1].upper() + question[1:] + ("" if question.endswith(".") else "?")


def _tell(replies: list[Reply]) -> list[Sentence]:
    spelling: dict[str, str] = {}
    chances: dict[str, float] = defaultdict(float)
    for reply in replies:
        if reply.finished and any(character.isalnum() for character in reply.text):
            answer = reply.text.lower()
            chances[spelling.setdefault(normalise(answer), answer)] += reply.probability
    likeliest = sorted(chances, key=lambda text: -chances[text])[:_MOST_SENTENCES]
    return [hedged(answer, chances[answer]) for answer in likeliest]


def gather_focus(
    asked: Questions, images: ImageFiles, params: FocusParams, describe: DescribeParams
) -> tuple[Focuses, dict[str, Any]]:
    """Focus sentences for every question, and what made them."""
    if params.source == "file":
        path = Path(params.file)
        return _import(path, asked, images, describe.allow_changed), file_provenance(path, "focus")
    if params.source == "none":
        return {}, {}
    if not all(images[image] for image in asked):
        raise UserError("focus needs the pictures: set dataset.images, or focus.source to none")
    source, focuses = load_focus_source(params), dict[tuple[str, str], Focus]()
    jobs = [(image, Path(images[image] or ""), asked[image]) for image in asked]
    results = work_through(describe, source, partial(load_focus_source, params), _focus_each, jobs)
    for image, found in track(results, "Focusing", len(jobs)):
        if isinstance(found, BrokenImageError):
            if not describe.allow_missing:
                raise found
            say(str(found))
            found = {own.question: Focus([]) for own in asked[image]}
        focuses |= {(image, question): focus for question, focus in found.items()}
    return focuses, source.provenance


def _focus_each(
    source: FocusSource, jobs: Sequence[tuple[str, Path, Sequence[Asked]]]
) -> Iterator[tuple[str, dict[str, Focus] | BrokenImageError]]:
    for group in batched(jobs, source.pictures_at_once, strict=False):
        requests = {image: (Picture(file), questions) for image, file, questions in group}
        if len(group) > 1:  # this fills the store; a broken picture is found below
            with suppress(Exception):
                source.focus_on([*requests.values()])
        for image, request in requests.items():
            try:
                with blaming(request[0].path):
                    (found,) = source.focus_on([request])
                yield image, found
            except BrokenImageError as error:
                yield image, error


def _import(path: Path, asked: Questions, images: ImageFiles, allow_changed: bool) -> Focuses:
    written = read_focus(path)
    names = match_described(asked, {image for image, _ in written})
    found = {
        (i, with_choices(q)): find_focus(written, names.get(i, ""), q)
        for i in asked
        for q in asked[i]
    }
    if lacking := [f"{image}: {text!r}" for (image, text), focus in found.items() if not focus]:
        raise UserError(f"{path} has no focus for {some_of(lacking, 3)}")
    focuses = {wanted: focus for wanted, focus in found.items() if focus}
    if not allow_changed:
        here = {image: hash_file(file) for image in asked if (file := images[image])}
        theirs = {(image, focus.sha256) for (image, _), focus in focuses.items() if focus.sha256}
        refuse_changed({image for image, sha in theirs if here.get(image, sha) != sha}, path)
    return focuses

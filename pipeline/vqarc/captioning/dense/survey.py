"""What the captioner proposes at its first look, before anything is verified."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vqarc.captioning.captioner import Prompt, Reply
from vqarc.captioning.dense import lexicon
from vqarc.captioning.dense.captions import CAPTION
from vqarc.captioning.dense.look import Models
from vqarc.captioning.detector import Detection
from vqarc.captioning.phrases import END_OF_NAME, some, thing_name, whole_clause
from vqarc.io.images import Picture
from vqarc.text.words import content_stems

_PLACE, _DOING, _HOLDING = (
    Prompt(f"Answer briefly. {question}", "", 4, r"[.,\n]", 2, 0.2)
    for question in ("Where is this?", "What is the person doing?", "What is the person holding?")
)
_NAMING = [
    Prompt("Describe the image.", f"{where} there is a", 3, END_OF_NAME, 4, 0.08)
    for where in ("On the left", "On the right", "In the background")
]
_TAKE_NO_ARTICLE = ("playing", "watching", "doing")
_SEEN_PERSON = 0.8  # asked about someone who is not there, the captioner invents them

type Said = dict[str, float]  # words, with the probability that the captioner gave each


@dataclass(frozen=True)
class Survey:
    caption: list[Reply]
    places: Said
    activities: Said
    things: Said
    held: Said


def survey(
    models: Models,
    pictures: Sequence[Picture],
    detected: Sequence[Sequence[Detection]],
    with_things: bool,
) -> list[Survey]:
    def thing(text: str) -> str | None:
        name = thing_name(text)
        if not name or lexicon.is_among(name, "places") or name.endswith("room"):
            return None
        return lexicon.usual_name(models.matcher, name)

    prompts, surveys = [_prompts(own, with_things) for own in detected], []
    answered = models.captioner.reply_many(list(zip(pictures, prompts, strict=True)))
    for asked, own in zip(prompts, answered, strict=True):
        replies = defaultdict(list, zip(asked, own, strict=True))
        named = [reply for prompt in (*_NAMING, _HOLDING) for reply in replies[prompt]]
        surveys.append(
            Survey(
                replies[CAPTION],
                _said(replies[_PLACE], _place),
                _said(replies[_DOING], _activity),
                _said(named, thing),
                _said(replies[_HOLDING], thing),
            )
        )
    return surveys


def _prompts(detections: Sequence[Detection], with_things: bool) -> list[Prompt]:
    has_person = any(d.label == "person" and d.score >= _SEEN_PERSON for d in detections)
    prompts = [CAPTION, _PLACE, *(_NAMING if with_things else [])]
    if has_person:
        prompts += [_DOING, _HOLDING] if with_things else [_DOING]
    return prompts


def _said(replies: list[Reply], wording: Callable[[str], str | None]) -> Said:
    said: Said = {}
    for reply in replies:
        if reply.finished and reply.text and (words := wording(reply.text.lower())):
            said[words] = max(said.get(words, 0), reply.probability)
    return said


def _place(text: str) -> str | None:
    """A kind of place. The name of a town or a country is not something seen."""
    kinds = {name.split()[-1] for name in lexicon.words("places")}
    return name if (name := thing_name(text)) and name.split()[-1] in kinds else None


def _activity(text: str) -> str | None:
    """A brief reply leaves out its article, as in "flying kite"."""
    for listed in lexicon.words("activities"):
        if content_stems(listed) == content_stems(text):
            return listed
    verb, _, rest = whole_clause(text, finished=True).partition(" ")
    if not any(word.endswith("ing") for word in (verb, rest)) or "thing" in text:
        return None
    is_counted = verb not in _TAKE_NO_ARTICLE and thing_name(rest) == rest
    return f"{verb} {some(rest) if is_counted else rest}".strip()

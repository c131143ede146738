"""What the `dense` source asks the captioner.

Long replies are slow and wander. So most prompts ask for one word, and the likeliest several
first tokens are each followed up: one short prompt names a handful of things.
"""

from dataclasses import dataclass

from vqarc.captioning.captioner import Prompt
from vqarc.captioning.phrases import is_plural

_END_OF_NAME = (
    r"[^\w\s'-]|\n|^ (and|or|in|on|with|that|which|is|are|at|to|of|for|by|near|next|above|behind"
    r"|under|has|from|against|placed|mounted|attached|filled|covered|hanging|sitting|standing"
    r"|lying|holding|wearing|visible)$"
)
_LEAST_LIKELY = 0.03


def one_word(question: str, branches: int = 8) -> Prompt:
    text = f"{question} Answer in one word."
    return Prompt(text, "", 4, _END_OF_NAME, branches, _LEAST_LIKELY)


def naming(start: str) -> Prompt:
    return Prompt("Describe the image.", start, 4, _END_OF_NAME, 8, _LEAST_LIKELY)


def about(name: str) -> Prompt:
    return Prompt(f"Describe the {name}.", f"The {name} is")


def related(relation: str, name: str) -> Prompt:
    return one_word(f"What is {relation} the {name}?", 4)


def color(name: str) -> Prompt:
    return one_word(f"What color {'are' if is_plural(name) else 'is'} the {name}?", 1)


def count(name: str) -> Prompt:
    return one_word(f"How many {name} are there?", 1)


SCENE = Prompt("Describe the image.", "A photo of")
PLACE = one_word("What kind of place is this?", 2)
LEFT, RIGHT = one_word("What is on the left?"), one_word("What is on the right?")
ACTIONS = (
    Prompt("What is the person doing?", "The person is"),
    Prompt("What is the person wearing?", "The person is wearing"),
)
WHO = one_word("Who is in the picture?", 2)

_SURVEY = (
    LEFT,
    RIGHT,
    one_word("What is in the background?"),
    one_word("What is in the corner?"),
    one_word("What is at the top?"),
    naming("In the corner there is a"),
    naming("On the left there is a"),
    naming("On the right there is a"),
    naming("There is also a"),
)
_CLOSER_SURVEY = (
    one_word("What else is there?"),
    one_word("What is in the foreground?"),
    one_word("Name a small object."),
    one_word("What is hanging?"),
    naming("At the top there is a"),
)


@dataclass(frozen=True)
class Profile:
    survey: tuple[Prompt, ...]  # each names things
    regions: int  # how many detected objects get a caption
    relations: dict[str, int]  # how many of the surest things each is asked about
    colors: int
    counts: int


PROFILES = {
    "fast": Profile(_SURVEY, 2, {"on": 3, "next to": 1}, colors=4, counts=0),
    "best": Profile(
        _SURVEY + _CLOSER_SURVEY,
        3,
        {"on": 5, "above": 2, "next to": 2},
        colors=5,
        counts=2,
    ),
}


def listed(profile: Profile) -> list[str]:
    """Every prompt that may be asked, for provenance."""
    follow_ups = [about("thing"), color("thing"), count("things")]
    follow_ups += [related(relation, "thing") for relation in profile.relations]
    asked = [SCENE, PLACE, WHO, *ACTIONS, *profile.survey, *follow_ups]
    return [f"{prompt.question} {prompt.start}".strip() for prompt in asked]

"""Plain English about things: their names, their number and their place."""

import re

from inflection import pluralize

from vqarc.records.sentence import Box, Sentence
from vqarc.text.plurals import ALWAYS_PLURAL
from vqarc.text.synonyms import SYNONYMS
from vqarc.text.words import FUNCTION_WORDS, NUMBER_WORDS, base_form


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COLORS = _words("white black gray brown red orange yellow green blue purple pink beige silver gold")
_MODIFIERS = COLORS | _words(
    """a an the some few several many large big small little tall long short round old new dark
    bright wooden plastic metal metallic grey tan messy empty open closed blurry
    color colored colorful clean dirty fancy hanging very"""
)
_GRAMMAR = FUNCTION_WORDS - {"picture", "photo"}
_NOT_THINGS = _GRAMMAR | _words(
    """nothing none no not yes unknown unanswerable n/a something anything everything other else
    object item thing stuff left right top bottom middle center corner side front back background
    foreground space area view scene part piece pair set stack pile row group lot bunch variety
    collection number couple inside outside indoor outdoor interior blank up down close-up portion
    section partial shadow reflection stuffed framed printed unclear unsure nobody
    public private day night question hold located depiction structure"""
)
_UNCOUNTED = _words(
    """art artwork asphalt bedding bread broccoli cheese coffee concrete dirt equipment fog food
    fruit furniture grass gravel hair hay ice ink land laundry lettuce luggage meat milk paper
    pasta pavement rain rice sand sauce smoke snow soap storage sunlight tea text toothpaste
    traffic waste water wine wood bacon beer butter cabbage candy cauliflower celery cereal
    chocolate coral corn cream asparagus frosting garlic graffiti ham jam juice ketchup mud mustard
    pepperoni salad shampoo shrimp soda soup spinach sushi tape toast yarn lightning clothing"""
)
# Any other word in -ing is taken for an action.
_THINGS_IN_ING = _words(
    """awning bedding building ceiling clothing drawing earring flooring frosting icing king
    lighting molding painting railing ring shelving spring string swing wing writing"""
)
_PAIRS = _words("tongs pliers scissors binoculars pants goggles sunglasses bleachers stairs dice")
_DANGLING = _words("a an the next located placed positioned made used")
END_OF_NAME = (
    r"[^\w\s'-]|\n|^ (and|or|in|on|with|that|which|who|is|are|at|to|of|for|by|near|next|above"
    r"|behind|under|has|from|against|placed|mounted|attached|filled|covered|visible|\w+ing)$"
)
_HEDGES = {"surely": 0.7, "probably": 0.35, "perhaps": 0.12, "just possibly": 0.0}
_PLACE = r"(?:on|at|in) the(?: left| right| middle| top| bottom)+"
_BARE_SUBJECT = re.compile(r"(,| and) (one|two|both|each|some)$")  # of "one with a hat"
_CLAUSE = re.compile(r",| (?:and|or|with|that|which|in|on|at|of|to|from|for|while|near|next)\b")


def thing_name(reply: str) -> str | None:
    """The thing that a model named, without its adjectives; None if it named no thing."""
    words = reply.lower().split()
    while words and words[0] in _MODIFIERS and words != ["orange"]:
        words = words[1:]
    if not words or not re.fullmatch(r"[a-z][a-z' -]+", " ".join(words)):
        return None
    head = base_form(words[-1])
    if not head[:1].isalpha() or head in _NOT_THINGS or words[0] in _GRAMMAR:
        return None
    if head.endswith("ing") and head not in _THINGS_IN_ING:
        return None
    name = " ".join(words)
    return name if len(name) > 2 or name in SYNONYMS else None


def thing_key(name: str) -> str:
    """What a name shares with its plural and its synonyms."""
    *rest, head = name.split()
    singular = " ".join([*rest, base_form(head)])
    return SYNONYMS.get(singular, singular)


def is_plural(name: str) -> bool:
    head = name.split()[-1]
    return base_form(head) != head or head in ALWAYS_PLURAL or head in _PAIRS


def some(name: str) -> str:
    """The name with its indefinite article, if it takes one."""
    if is_plural(name) or name.split()[-1] in _UNCOUNTED:
        return name
    if name in ("sky", "sun", "moon"):
        return f"the {name}"
    return f"{'an' if re.match(r'[aeio]|u(?!ni|rin|te|s)', name) else 'a'} {name}"


def there_is(name: str, place: str = "", count: int = 1) -> str:
    things = counted(name, count) if count > 1 else some(name)
    return f"There {'are' if count > 1 else be(name)} {things} {place}".strip() + "."


def named_by(sentence: str) -> str | None:
    """The thing that `there_is` gave a place."""
    found = re.fullmatch(rf"There (?:is|are) (?:an? |the )?(\w.*?) {_PLACE}\.", sentence)
    return found[1] if found else None


def counted(name: str, count: int) -> str:
    number = NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else count
    return f"{number} {f'pairs of {name}' if is_plural(name) else pluralize(name)}"


def be(name: str) -> str:
    return "are" if is_plural(name) else "is"


def sentence_of(*words: str) -> str:
    text = " ".join(filter(None, words))
    return f"{text[0].upper()}{text[1:]}."


def hedged(answer: str, chance: float) -> Sentence:
    """A reader without `clues` sees words only, so the wording carries the chance."""
    hedge = next(word for word, least in _HEDGES.items() if chance >= least)
    return Sentence(f"It is {hedge} {answer}.", "focus", round(chance, 4))


def place_of(box: Box, size: tuple[int, int]) -> str:
    across, down = (box[0] + box[2]) / 2 / size[0], (box[1] + box[3]) / 2 / size[1]
    side = "left" if across < 0.36 else "right" if across > 0.64 else ""
    level = "top" if down < 0.25 else "bottom" if down > 0.8 else ""
    if level:
        return f"at the {level} {side}".strip()
    return f"on the {side}" if side else "in the middle"


def whole_clause(rest: str, finished: bool) -> str:
    """A reply without dangling words. One that was cut off loses its last, unfinished clause."""
    if not finished:
        breaks = [match.start() for match in _CLAUSE.finditer(rest)]
        rest = _BARE_SUBJECT.sub("", rest[: breaks[-1]]) if breaks else ""
    words = rest.replace(" ,", ",").rstrip(", ").split()
    while words and (words[-1] in _GRAMMAR or words[-1] in _DANGLING):
        words.pop()
    return " ".join(words).strip(", ")

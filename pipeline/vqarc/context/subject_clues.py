"""What a context says of the thing that a question is about."""

import math
import re
from collections.abc import Sequence

from vqarc.text.subjects import Subject, class_of, naming
from vqarc.text.words import base_form, content_stems

_COUNT = re.compile(r"There are (at least )?(\w+) ")


def subject_clues(
    question: str, subject: Subject, texts: Sequence[str], scores: Sequence[float]
) -> tuple[str | None, list[float]]:
    """The yes, no or number that the sentences point to, and SUBJECT_CLUES for how plainly."""
    if subject.kind == "other" or not texts:
        return None, []
    named = [at for at, names in enumerate(naming(subject.name, texts)) if names]
    counts = [c for at in named if (c := _COUNT.match(texts[at])) and base_form(c[2]).isdecimal()]
    asked = content_stems(question)
    share = max(len(asked & content_stems(text)) for text in texts) / max(len(asked), 1)
    if subject.kind == "count":
        hint = base_form(counts[0][2]) if counts else str(min(len(named), 1))
    else:
        hint = "yes"
    return hint, [
        bool(named),
        max((scores[at] for at in named), default=0),
        math.log1p(len(named)),
        bool(counts),
        bool(counts and counts[0][1]),
        class_of(subject.name) is not None,
        subject.is_all,
        share,
    ]

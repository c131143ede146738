"""Asking about a paragraph that the user has corrected."""

from collections.abc import Sequence
from dataclasses import replace

from vqarc.answering.answer import Answer
from vqarc.answering.answerer import Answerer, Query
from vqarc.records.sentence import YOURS, Sentence
from vqarc.text.answers import mentions
from vqarc.text.synonyms import stems_with_synonyms
from vqarc.text.words import content_stems


def ask_corrected(
    answerer: Answerer,
    query: Query,
    original: Sequence[Sentence],
    corrected: Sequence[Sentence],
    focus: bool,
) -> Answer:
    """The user outranks the models, so where a correction bears on the question none looks again.

    `corrected` may hold facts.
    """
    before, after = ({sentence.text for sentence in own} for own in (original, corrected))
    written = [replace(s, score=1.0, fact_id=YOURS) for s in corrected if s.text not in before]
    paragraph = {str(query.image): written + [s for s in corrected if s.text in before]}
    changed = (before ^ after) - {s.text for s in written if s.kind == "fact"}
    if focus and not stems_with_synonyms(query.question) & content_stems(" ".join(changed)):
        (answer,) = answerer.ask_many([query], paragraph)
        if not any(mentions(text, answer.answer or "") for text in before - after):
            return answer
    return answerer.ask_many([query], paragraph, focus=False)[0]

"""Choose the sentences that the readers see for each question of one fold."""

from vqarc.core import layout, schemas, stage
from vqarc.core.folds import Asked, load_questions
from vqarc.core.params import Params
from vqarc.core.sentence import Sentence
from vqarc.describe.focus_file import question_key, read_focus
from vqarc.describe.paragraphs import load_paragraphs
from vqarc.knowledge.facts import load_facts
from vqarc.text.select import select, write_contexts


def main(params: Params, fold: int) -> None:
    paragraphs, focuses = load_paragraphs(layout.PARAGRAPHS), read_focus(layout.FOCUS)
    facts = {fact.fact_id: fact for fact in load_facts(layout.FACTS)}
    retrieved = {
        question_id: [
            facts[name].sentence(score)
            for name, score in zip(names[: params.select.max_facts], scores, strict=False)
        ]
        for question_id, names, scores in schemas.stream(
            layout.candidates(fold), ["question_id", "fact_ids", "scores"]
        )
    }

    def context(asked: Asked) -> list[Sentence]:
        focus = focuses.get((asked.image, question_key(asked.question)))
        return select(
            asked.question,
            paragraphs.get(asked.image, []),
            focus.sentences if focus else [],
            retrieved.get(asked.question_id, []),
            params.select,
        )

    contexts = ((asked.question_id, context(asked)) for asked in load_questions(fold))
    made_by = {
        "describe": schemas.made_by(layout.PARAGRAPHS),
        "focus": schemas.made_by(layout.FOCUS),
        "retrieve": schemas.made_by(layout.candidates(fold)),
        "select": params.select.model_dump(),
    }
    write_contexts(layout.contexts(fold), contexts, made_by)


if __name__ == "__main__":
    stage.run(main)

"""Choose the sentences that the readers see for each question of one fold."""

from vqarc.config import stage
from vqarc.config.params import ContextParams, Params
from vqarc.context.builder import ContextBuilder
from vqarc.context.provenance import context_params
from vqarc.io import layout, schemas
from vqarc.io.contexts import write_contexts
from vqarc.io.facts import load_facts
from vqarc.io.focus import find_focus, read_focus
from vqarc.io.ingested import load_questions
from vqarc.io.paragraphs import load_paragraphs
from vqarc.records.question import Asked
from vqarc.records.sentence import Sentence


def main(params: Params, fold: int) -> None:
    made_by = {
        "describe": schemas.made_by(layout.PARAGRAPHS),
        "focus": schemas.made_by(layout.FOCUS),
        "retrieve": schemas.made_by(layout.candidates(fold)),
        "select": params.select.model_dump(),
    }
    given = ContextParams(describe=params.describe, focus=params.focus)
    builder = ContextBuilder(context_params(made_by, given))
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
        focus = find_focus(focuses, asked.image, asked)
        return builder.select(
            asked,
            paragraphs.get(asked.image, []),
            focus.sentences if focus else [],
            retrieved.get(asked.question_id, []),
        )

    contexts = ((asked.question_id, context(asked)) for asked in load_questions(fold))
    write_contexts(
        layout.contexts(fold), contexts, made_by | {"context": builder.params.model_dump()}
    )


if __name__ == "__main__":
    stage.run(main)

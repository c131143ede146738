"""Rank candidate facts for each question of one fold."""

from collections.abc import Iterator
from typing import Any

from vqarc.config import stage
from vqarc.config.params import ContextParams, Params
from vqarc.console import track
from vqarc.context.builder import ContextBuilder
from vqarc.io import layout, schemas
from vqarc.io.ingested import load_questions
from vqarc.io.paragraphs import load_paragraphs


def main(params: Params, fold: int) -> None:
    knowledge = (layout.retriever(fold), layout.FACTS)
    rows = candidates(ContextBuilder(ContextParams(retrieve=params.retrieve), knowledge), fold)
    made_by = params.retrieve.model_dump()
    schemas.write_rows(layout.candidates(fold), schemas.CANDIDATES, rows, made_by)


def candidates(builder: ContextBuilder, fold: int) -> Iterator[dict[str, Any]]:
    if not (retrieval := builder.retrieval):
        return
    held_out = {
        row["question_id"]: dict(zip(row["query_types"], row["probabilities"], strict=True))
        for row in schemas.read_rows(layout.held_out_types(fold))
    }
    questions = load_questions(fold)
    found = retrieval.retrieve(questions, load_paragraphs(layout.PARAGRAPHS), held_out)
    for asked, retrieved in zip(track(questions, "Retrieving"), found, strict=True):
        yield {
            "question_id": asked.question_id,
            "query_types": retrieved.types,
            "fact_ids": [retrieval.base.facts[position].fact_id for position in retrieved.facts],
            "scores": list(retrieved.facts.values()),
        }


if __name__ == "__main__":
    stage.run(main)

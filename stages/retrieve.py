"""Rank candidate facts for each question of one fold."""

from functools import lru_cache

from vqarc.core import layout, schemas, stage
from vqarc.core.console import track
from vqarc.core.folds import load_questions
from vqarc.core.params import Params
from vqarc.describe.paragraphs import load_paragraphs
from vqarc.knowledge.facts import load_facts
from vqarc.knowledge.index import KnowledgeBase
from vqarc.knowledge.retriever import Retriever


def main(params: Params, fold: int) -> None:
    base = KnowledgeBase(load_facts(layout.FACTS))
    retriever = Retriever.load(layout.retriever(fold))
    paragraphs = load_paragraphs(layout.PARAGRAPHS)
    seen = lru_cache(4096)(lambda image: base.sightings(paragraphs.get(image, [])))
    held_out = {
        row["question_id"]: dict(zip(row["query_types"], row["probabilities"], strict=True))
        for row in schemas.read_rows(layout.held_out_types(fold))
    }
    questions = load_questions(fold) if base.facts else []
    predicted = retriever.query_types([q.question for q in questions], params.retrieve.query_types)
    rows = []
    for asked, types in track(list(zip(questions, predicted, strict=True)), "Retrieving"):
        types = held_out.get(asked.question_id, types)
        ranked = retriever.rank(
            base, asked.question, types, seen(asked.image), params.retrieve.candidates
        )
        rows.append(
            {
                "question_id": asked.question_id,
                "query_types": list(types),
                "fact_ids": [base.facts[position].fact_id for position in ranked],
                "scores": list(ranked.values()),
            }
        )
    schemas.write_rows(
        layout.candidates(fold), schemas.CANDIDATES, rows, params.retrieve.model_dump()
    )


if __name__ == "__main__":
    stage.run(main)

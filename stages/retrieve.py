"""Rank candidate facts for each question of one fold."""

from vqarc.core import layout, schemas, stage
from vqarc.core.console import track
from vqarc.core.folds import load_questions
from vqarc.core.params import Params
from vqarc.describe.paragraphs import load_paragraphs
from vqarc.knowledge.facts import load_facts
from vqarc.knowledge.index import KnowledgeBase
from vqarc.knowledge.retrieval import Retrieval


def main(params: Params, fold: int) -> None:
    base = KnowledgeBase(load_facts(layout.FACTS))
    retrieval = Retrieval.load(layout.retriever(fold), base, params.retrieve)
    paragraphs = load_paragraphs(layout.PARAGRAPHS) if base.facts else {}
    held_out = {
        row["question_id"]: dict(zip(row["query_types"], row["probabilities"], strict=True))
        for row in schemas.read_rows(layout.held_out_types(fold))
    }
    questions = load_questions(fold) if base.facts else []
    found = track(retrieval.retrieve(questions, paragraphs, held_out), "Retrieving", len(questions))
    rows = (
        {
            "question_id": asked.question_id,
            "query_types": retrieved.types,
            "fact_ids": [base.facts[position].fact_id for position in retrieved.facts],
            "scores": list(retrieved.facts.values()),
        }
        for asked, retrieved in zip(questions, found, strict=True)
    )
    schemas.write_rows(
        layout.candidates(fold), schemas.CANDIDATES, rows, params.retrieve.model_dump()
    )


if __name__ == "__main__":
    stage.run(main)

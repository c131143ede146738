"""Fit the QQ classifier and the fact ranker on one fold's training questions."""

from vqarc.core import layout, schemas, stage
from vqarc.core.folds import load_labels, load_questions
from vqarc.core.params import Params
from vqarc.describe.paragraphs import load_paragraphs
from vqarc.knowledge.facts import load_facts
from vqarc.knowledge.fitting import fit_retriever
from vqarc.knowledge.index import KnowledgeBase


def main(params: Params, fold: int) -> None:
    retriever, held_out = fit_retriever(
        [asked for asked in load_questions(fold) if asked.split == "train"],
        load_labels(layout.LABELS, fold),
        load_paragraphs(layout.PARAGRAPHS),
        KnowledgeBase(load_facts(layout.FACTS)),
        params.retrieve,
    )
    retriever.save(layout.retriever(fold))
    rows = (
        {"question_id": name, "query_types": list(types), "probabilities": list(types.values())}
        for name, types in held_out.items()
    )
    schemas.write_rows(layout.held_out_types(fold), schemas.QUERY_TYPES, rows, {})


if __name__ == "__main__":
    stage.run(main)

"""Fit the QQ classifier and the fact ranker on one fold's training questions."""

from vqarc.core import layout, schemas, stage
from vqarc.core.folds import load_labels, load_questions
from vqarc.core.params import Params
from vqarc.describe.paragraphs import load_paragraphs
from vqarc.knowledge.facts import load_facts
from vqarc.knowledge.fitting import fit_retriever
from vqarc.knowledge.index import KnowledgeBase
from vqarc.knowledge.retrieval import Retrieval


def main(params: Params, fold: int) -> None:
    base = KnowledgeBase(load_facts(layout.FACTS))
    # Most datasets have no facts, and the largest take minutes to load.
    training = [q for q in load_questions(fold) if q.split == "train"] if base.facts else []
    labels = load_labels(layout.LABELS, fold) if base.facts else {}
    paragraphs = load_paragraphs(layout.PARAGRAPHS) if base.facts else {}
    retriever, held_out = fit_retriever(training, labels, paragraphs, base, params.retrieve)
    retriever.save(layout.retriever(fold))
    if params.retrieve.ranker == "neural" and base.facts:
        from vqarc.knowledge.reranker import fit_reranker

        retrieval = Retrieval(base, retriever, params.retrieve)
        if reranker := fit_reranker(retrieval, training, labels, paragraphs, held_out):
            reranker.save(layout.retriever(fold))
    rows = (
        {"question_id": name, "query_types": list(types), "probabilities": list(types.values())}
        for name, types in held_out.items()
    )
    schemas.write_rows(layout.held_out_types(fold), schemas.QUERY_TYPES, rows, {})


if __name__ == "__main__":
    stage.run(main)

"""Fit the QQ classifier and the fact ranker on one fold's training questions."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.io import layout, schemas
from vqarc.io.facts import load_facts
from vqarc.io.ingested import load_labels, load_questions
from vqarc.io.paragraphs import load_paragraphs
from vqarc.retrieval.fitting import fit_retriever
from vqarc.retrieval.index import KnowledgeBase
from vqarc.retrieval.retrieval import Retrieval


def main(params: Params, fold: int) -> None:
    base = KnowledgeBase(load_facts(layout.FACTS))
    # Most datasets have no facts, and the largest take minutes to load.
    training = [q for q in load_questions(fold) if q.split == "train"] if base.facts else []
    labels = load_labels(layout.LABELS, fold) if base.facts else {}
    paragraphs = load_paragraphs(layout.PARAGRAPHS) if base.facts else {}
    retriever, held_out = fit_retriever(training, labels, paragraphs, base, params.retrieve)
    retriever.save(layout.retriever(fold))
    if params.retrieve.ranker == "neural" and base.facts:
        from vqarc.retrieval.reranker import fit_reranker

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

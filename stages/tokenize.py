"""Number the words and characters of one fold's questions and contexts."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.context.tokenize import tokenize
from vqarc.context.vectors import WordVectors
from vqarc.io import layout, schemas
from vqarc.io.contexts import StoredContexts
from vqarc.io.ingested import load_questions


def main(params: Params, fold: int) -> None:
    contexts = StoredContexts(layout.contexts(fold), with_boxes=False)
    vectors = WordVectors(layout.VECTORS)
    tokens = tokenize(((q, contexts[q.question_id]) for q in load_questions(fold)), vectors)
    made_by = schemas.made_by(layout.contexts(fold) / "contexts.parquet")
    tokens.save(layout.tokens(fold), made_by | {"vectors": vectors.sha256})


if __name__ == "__main__":
    stage.run(main)

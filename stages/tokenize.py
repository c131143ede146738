"""Number the words and characters of one fold's questions and contexts."""

from vqarc.core import layout, schemas, stage
from vqarc.core.folds import load_questions
from vqarc.core.params import Params
from vqarc.text.select import load_contexts
from vqarc.text.tokenize import tokenize
from vqarc.text.vectors import WordVectors


def main(params: Params, fold: int) -> None:
    contexts = load_contexts(layout.contexts(fold), with_boxes=False)
    vectors = WordVectors(layout.VECTORS)
    tokens = tokenize(((q, contexts[q.question_id]) for q in load_questions(fold)), vectors)
    made_by = schemas.made_by(layout.contexts(fold) / "contexts.parquet")
    tokens.save(layout.tokens(fold), made_by | {"vectors": vectors.sha256})


if __name__ == "__main__":
    stage.run(main)

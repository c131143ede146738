"""The `llm` head: a language model in a trained reader's place. It only keeps examples."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from torch import Tensor

from vqarc.config.readers import LlmParams
from vqarc.context.examples import Example, Examples
from vqarc.readers.language_model import Case, LanguageModelReader, Shot, as_paragraph
from vqarc.readers.reader import Reader, Reading, Setup
from vqarc.records.question import Asked, Label
from vqarc.records.sentence import Sentence
from vqarc.text.classifier import terms_of, tf_idf

_MOST_EXAMPLES = 20_000


class LlmReader(Reader[LlmParams]):
    def __init__(self, setup: Setup[LlmParams]) -> None:
        super().__init__(setup)
        self.language_model = LanguageModelReader(setup.params.model, setup.params.url)
        self.examples: list[Shot] = []

    def keep_examples(self, training: Examples, labels: Mapping[str, Label]) -> None:
        kept = training[:: len(training) // _MOST_EXAMPLES + 1] if self.setup.params.shots else []
        self.examples = [
            Shot(as_paragraph(context), asked.question, labels[asked.question_id].answer)
            for asked, context in map(_as_case, kept)
        ]

    def loss(self, examples: Sequence[Example], answers: Sequence[str]) -> Tensor:
        raise TypeError("a language model is not trained here")

    def read(self, examples: Sequence[Example], count: int) -> list[Reading]:
        cases = list(map(_as_case, examples))
        return self.language_model.read(cases, [self._nearest(asked) for asked, _ in cases])

    @cached_property
    def _index(self) -> tuple[Any, Any]:
        vectorizer = tf_idf()
        return vectorizer, vectorizer.fit_transform(terms_of(s.question) for s in self.examples)

    def _nearest(self, asked: Asked) -> list[Shot]:
        """By the words of their questions. The most similar comes last, next to the real one."""
        if not self.examples:
            return []
        vectorizer, vectors = self._index
        similarity = (vectors @ vectorizer.transform([terms_of(asked.question)]).T).toarray()[:, 0]
        best = similarity.argsort(kind="stable")[-self.setup.params.shots :]
        return [self.examples[index] for index in best.tolist()]


def _as_case(example: Example) -> Case:
    asked = Asked(
        example.question_id, example.image, example.question_text, example.choice_texts, ""
    )
    return asked, [Sentence(example.corpus.text(text)) for text in example.sentences.tolist()]

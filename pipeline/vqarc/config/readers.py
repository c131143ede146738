"""A reader's params. Each head has a class with just the keys that it uses."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny

from vqarc.config.plugins import check_name
from vqarc.config.registry import HEADS
from vqarc.config.section import Count, Natural, Rate, Section, Share, Url

MOST_WORDS_AT_ONCE = 5000  # attention grows with the square of this


class ReaderParams(Section):
    head: Annotated[str, AfterValidator(lambda name: check_name(name, HEADS))] = "span"


class LlmParams(ReaderParams):
    model: str = "google/flan-t5-base"
    url: Url | None = None
    shots: Annotated[Natural, Field(le=32)] = 4


class TrainingParams(ReaderParams):
    members: Count = 1
    dropout: Share = 0.1
    epochs: Natural = 8
    batch_size: Count = 32
    optimizer: Literal["adamw", "sgd"] = "adamw"
    learning_rate: Rate = 0.002
    tuning_rate: Rate = 0.0001
    schedule: Literal["linear", "fvqa", "visual-genome"] = "linear"
    average_decay: Share = 0.99
    shuffle_test_words: bool = False
    processes: Count = 1
    seed: Natural = 0


class QANetParams(TrainingParams):
    size: Literal["small", "paper"] = "small"
    attention_heads: Literal[1, 2, 4, 8] | None = None
    transformer: bool = False
    pretrained: bool | Literal["auto"] = False
    word_match: bool = True
    clues: bool = False
    window: Annotated[Count, Field(le=MOST_WORDS_AT_ONCE)] | None = None

    def misfit(self, pretrained: QANetParams) -> str | None:
        """Why this reader cannot start from the other's weights."""
        for key in ("size", "attention_heads", "transformer", "word_match", "clues"):
            if getattr(pretrained, key) != getattr(self, key):
                return f"the pretrained reader has {key}: {getattr(pretrained, key)}"
        return None


class MentionParams(QANetParams):
    use_mentions: bool = True


class ClassifierParams(TrainingParams):
    max_answers: Count = 5000


class SpanParams(MentionParams):
    max_span: Count = 12
    separate_answers: bool = False


class OpenEndedParams(ClassifierParams, MentionParams): ...


class CandidateParams(ClassifierParams, QANetParams):
    pretrained: bool | Literal["auto"] = "auto"
    clues: bool = True
    transformer: Literal[False] = False
    window: None = None
    max_answers: Count = 4000


class CnnParams(ClassifierParams):
    fusion: Literal["convolution", "concatenation", "no-image"] = "convolution"
    tune_image_model: bool = False


class CustomParams(SpanParams, OpenEndedParams, CnnParams):
    """A user's reader is trained, and may heed any key of those that are."""


_CLASSES: dict[str, type[ReaderParams]] = {
    "span": SpanParams,
    "open-ended": OpenEndedParams,
    "multiple-choice": QANetParams,
    "candidates": CandidateParams,
    "cnn": CnnParams,
    "llm": LlmParams,
}


def _class_of(values: Mapping[str, Any]) -> type[ReaderParams]:
    return _CLASSES.get(str(values.get("head", "span")), CustomParams)


def for_its_head(values: Mapping[str, Any]) -> dict[str, Any]:
    """Without the keys of other heads, which files of format 1 may hold."""
    others = {*CustomParams.model_fields, *LlmParams.model_fields} - _class_of(
        values
    ).model_fields.keys()
    return {key: value for key, value in values.items() if key not in others}


def reader_params(values: Any) -> ReaderParams:
    if not isinstance(values, Mapping):
        return values  # checked already, or about to be refused
    if idle := [key for key in values if key not in for_its_head(values)]:
        head = values.get("head", "span")
        raise ValueError(f"the {head} head does not use {', '.join(idle)}: remove that")
    return _class_of(values).model_validate(values)


AnyReaderParams = Annotated[SerializeAsAny[ReaderParams], BeforeValidator(reader_params)]

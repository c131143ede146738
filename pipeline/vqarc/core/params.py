"""What params.yaml may hold. docs/params.md explains each key.

Model folders and projects outlive releases, so a new key's default here keeps the behaviour from
before it existed. The shipped params.yaml turns it on.
"""

import difflib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from vqarc.core.errors import UserError
from vqarc.core.plugins import check_name
from vqarc.datasets import FOLD_COUNTS, LOADERS
from vqarc.describe import FILE_SOURCES, SOURCES
from vqarc.readers import HEADS

NO_FILE = "data/none"  # DVC needs every dependency to exist, so unused file params name this one
SMALL_CAPTIONER = "HuggingFaceTB/SmolVLM-256M-Instruct"
LARGE_CAPTIONER = "HuggingFaceTB/SmolVLM-500M-Instruct"
FLORENCE = "florence-community/Florence-2-base"  # the copy that runs without remote code
CHECKPOINT_SETTINGS = "checkpoint.json"
MOST_WORDS_AT_ONCE = 5000  # attention grows with the square of this


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Count = Annotated[int, BeforeValidator(_not_a_switch), Field(ge=1)]
Natural = Annotated[int, BeforeValidator(_not_a_switch), Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
Precision = Literal["auto", "float32", "bfloat16"]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                close = difflib.get_close_matches(str(key), cls.model_fields, n=1)
                hint = (
                    f"did you mean {close[0]}?" if close else f"use {', '.join(cls.model_fields)}"
                )
                raise ValueError(f"unknown key {key}; {hint}")
        return values


class DatasetParams(Section):
    name: Annotated[str, AfterValidator(lambda name: check_name(name, LOADERS))] = "sample"
    path: str = "data/sample"
    images: str = "data/sample/images"
    validation_share: Share = 0.1
    test_share: Share = 0.2
    learn_from_validation: bool = False
    subset: bool = False
    swap_images: bool = False
    plain_facts: bool = False
    seed: Natural = 0


class DescribeParams(Section):
    source: str = "dense"
    profile: Literal["fast", "best"] = "fast"
    file: str = NO_FILE
    captions_only: bool = False
    detector: str = "facebook/detr-resnet-50"
    captioner: str | None = None
    precision: Precision = "auto"
    allow_missing: bool = False
    allow_changed: bool = False
    ray: str | None = None
    workers: Count = 2

    @property
    def sources(self) -> list[str]:
        return [name.strip() for name in self.source.split("+")]

    def captioner_of(self, source: str) -> str:
        dense = SMALL_CAPTIONER if self.profile == "fast" else LARGE_CAPTIONER
        return self.captioner or (FLORENCE if source == "florence" else dense)

    @property
    def models(self) -> list[str]:
        """Those that the sources load. A user's source may mean anything by a name but a folder."""
        used = {
            "dense": [self.detector, self.captioner_of("dense")],
            "objects": [self.detector],
            "florence": [self.captioner_of("florence")],
        }
        folders = [name for name in (self.detector, self.captioner) if name and Path(name).is_dir()]
        return [
            m for name in self.sources for m in (folders if ":" in name else used.get(name, []))
        ]

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        reading = FILE_SOURCES & {check_name(name, SOURCES) for name in self.sources}
        if len(reading) > 1:
            raise ValueError(f"only one of {', '.join(sorted(reading))} can read `file`")
        if reading and self.file == NO_FILE:
            raise ValueError(f"the source {reading.pop()} needs `file` to name what it reads")
        return self


class FocusParams(Section):
    source: Literal["none", "captioner", "file"] = "none"
    file: str = NO_FILE
    captioner: str = LARGE_CAPTIONER
    precision: Precision = "auto"

    @model_validator(mode="after")
    def _check_file(self) -> Self:
        if self.source == "file" and self.file == NO_FILE:
            raise ValueError("the source file needs `file` to name what it reads")
        return self


class FeatureParams(Section):
    model: str | None = None


class RetrieveParams(Section):
    ranker: Literal["linear", "neural", "none"] = "linear"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    query_types: Count = 3
    cross_fit_parts: Annotated[Count, Field(ge=2)] = 5
    candidates: Count = 50


class SelectParams(Section):
    max_words: Annotated[Count, Field(le=100_000)] = 128
    max_facts: Natural = 6
    by_question: bool = True


class WordParams(Section):
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    file: str = NO_FILE


class ReaderParams(Section):
    head: Annotated[str, AfterValidator(lambda name: check_name(name, HEADS))] = "span"
    size: Literal["small", "paper"] = "small"
    attention_heads: Literal[1, 2, 4, 8] | None = None
    transformer: bool = False
    members: Count = 1
    pretrained: bool | Literal["auto"] = False
    word_match: bool = True
    clues: bool = False
    use_mentions: bool = True
    window: Annotated[Count, Field(le=MOST_WORDS_AT_ONCE)] | None = None
    max_answers: Count = 5000
    max_span: Count = 12
    separate_answers: bool = False
    fusion: Literal["convolution", "concatenation", "no-image"] = "convolution"
    tune_image_model: bool = False
    shuffle_test_words: bool = False
    dropout: Share = 0.1
    epochs: Natural = 8
    batch_size: Count = 32
    optimizer: Literal["adamw", "sgd"] = "adamw"
    learning_rate: Rate = 0.002
    tuning_rate: Rate = 0.0001
    schedule: Literal["linear", "fvqa", "visual-genome"] = "linear"
    average_decay: Share = 0.99
    processes: Count = 1
    seed: Natural = 0

    def misfit(self, pretrained: ReaderParams) -> str | None:
        """Why this reader cannot start from the other's weights."""
        if self.head == "cnn":
            return "a cnn shares no weights with QANet"
        for key in ("size", "attention_heads", "transformer", "word_match", "clues"):
            if getattr(pretrained, key) != getattr(self, key):
                return f"the pretrained reader has {key}: {getattr(pretrained, key)}"
        return None


class PretrainParams(Section):
    source: Literal["none", "squad", "file"] = "none"
    file: str = NO_FILE
    max_words: Annotated[Count, Field(le=MOST_WORDS_AT_ONCE)] = 128
    reader: ReaderParams = ReaderParams()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.source != "none" and self.file == NO_FILE:
            raise ValueError(f"the source {self.source} needs `file` to name what it reads")
        if (self.reader.head, self.reader.members) != ("span", 1):
            raise ValueError("the pretrained reader should have the span head and one member")
        return self


class EvaluateParams(Section):
    resamples: Annotated[Count, Field(ge=100, le=100_000)] = 1000
    seed: Natural = 0
    wups: bool = False


class ReportParams(Section):
    examples: Annotated[Natural, Field(le=2000)] = 60


class Params(Section):
    dataset: DatasetParams
    folds: Annotated[list[Natural], Field(min_length=1)]
    describe: DescribeParams
    focus: FocusParams
    features: FeatureParams = FeatureParams()
    retrieve: RetrieveParams
    select: SelectParams
    words: WordParams
    pretrain: PretrainParams = PretrainParams()
    readers: Annotated[
        dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")], ReaderParams],
        Field(min_length=1),
    ]
    evaluate: EvaluateParams
    report: ReportParams

    @field_validator("folds")
    @classmethod
    def _check_folds(cls, folds: list[int], info: Any) -> list[int]:
        if len(set(folds)) < len(folds):
            raise ValueError("a fold is listed twice")
        name = info.data["dataset"].name if "dataset" in info.data else None
        if name in LOADERS and max(folds) >= (count := FOLD_COUNTS.get(name, 1)):
            raise ValueError(f"{name} has only the folds {list(range(count))}")
        return folds

    @model_validator(mode="after")
    def _check_readers(self) -> Self:
        for name, reader in self.readers.items():
            faults = {
                "the cnn head needs features.model": reader.head == "cnn"
                and not self.features.model,
                "the cnn head has no transformer": reader.head == "cnn" and reader.transformer,
                "pretrained needs a pretrain.source": reader.pretrained is True
                and self.pretrain.source == "none",
                "transformer needs words.model, not words.file": reader.transformer
                and self.words.file != NO_FILE,
                f"select.max_words over {MOST_WORDS_AT_ONCE:,} needs a window": not reader.window
                and self.select.max_words > MOST_WORDS_AT_ONCE,
            }
            if found := [fault for fault, holds in faults.items() if holds]:
                raise ValueError(f"readers.{name}: {found[0]}")
        return self


def validate[SomeSection: Section](
    section: type[SomeSection], values: object, origin: str
) -> SomeSection:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            place = "".join(f"{key}." for key in fault["loc"]).rstrip(".")
            given = (
                "" if fault["type"] in ("value_error", "missing") else f", not {fault['input']!r}"
            )
            message = fault["msg"].removeprefix("Value error, ") + given
            faults.append(f"{place}: {message}" if place else message)
        raise UserError(f"{origin}: {'; '.join(faults)}") from None


def load_params(path: Path = Path("params.yaml")) -> Params:
    if not path.exists():
        raise UserError(f"there is no {path}: run this in a project, which `vqarc init` makes")
    try:
        values = YAML(typ="safe").load(path)  # DVC's parser, so that both see the same values
    except YAMLError as error:
        raise UserError(f"{path}: {' '.join(str(error).split())}") from None
    params = validate(Params, values, str(path))
    named = {
        "dataset.path": params.dataset.path,
        "dataset.images": params.dataset.images,
        "describe.file": params.describe.file,
        "focus.file": params.focus.file,
        "words.file": params.words.file,
        "pretrain.file": params.pretrain.file,
    }
    for key, file in named.items():
        if not (path.parent / file).exists():
            raise UserError(f"{path}: {key}: {file} does not exist, seen from the project's folder")
    _check_pretrained(params, path)
    return params


def _check_pretrained(params: Params, path: Path) -> None:
    """Here, so that a misfit shows before hours of describing."""
    strict = {name: r for name, r in params.readers.items() if r.pretrained is True}
    pretrained = params.pretrain.reader
    if strict and params.pretrain.source == "file":
        pretrained = read_checkpoint(path.parent / params.pretrain.file)[0]
    for name, reader in strict.items():
        if misfit := reader.misfit(pretrained):
            raise UserError(
                f"{path}: readers.{name} cannot start pretrained: {misfit}. Set pretrained to"
                " false, or pretrain a reader like it on SQuAD."
            )


def read_checkpoint(folder: Path) -> tuple[ReaderParams, list[float]]:
    """A checkpoint's reader, and the fingerprint of its word vectors."""
    from vqarc.core.files import read_json
    from vqarc.core.schemas import check_version

    settings = read_json(folder / CHECKPOINT_SETTINGS)
    check_version(folder, settings.get("format_version"))
    return validate(ReaderParams, settings.get("reader"), str(folder)), settings["vectors"]

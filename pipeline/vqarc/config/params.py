"""What params.yaml may hold. docs/params.md explains each key.

Model folders and projects outlive releases, so a new key's default here keeps the behaviour from
before it existed. The preset recipes/fast turns it on.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator
from ruamel.yaml import YAML, YAMLError

from vqarc.config.plugins import check_name
from vqarc.config.readers import (
    MOST_WORDS_AT_ONCE,
    AnyReaderParams,
    QANetParams,
    ReaderParams,
    SpanParams,
    TrainingParams,
)
from vqarc.config.registry import FILE_SOURCES, FOLD_COUNTS, LOADERS, SOURCES, UNLABELLED
from vqarc.config.section import Count, Natural, Section, Share, Url, validate
from vqarc.errors import UserError

NO_FILE = "data/none"  # DVC needs every dependency to exist, so unused file params name this one
DETECTOR = "facebook/detr-resnet-50"
MATCHER = "google/siglip2-base-patch16-224"
CAPTIONER = "HuggingFaceTB/SmolVLM-500M-Instruct"
FLORENCE = "florence-community/Florence-2-base"  # the copy that runs without remote code
_DATASETS = [*LOADERS, UNLABELLED]
Precision = Literal["auto", "int8", "float32", "bfloat16"]


class DatasetParams(Section):
    name: Annotated[str, AfterValidator(lambda name: check_name(name, _DATASETS))] = "sample"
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
    profile: Literal["quick", "fast", "best"] = "fast"
    file: str = NO_FILE
    captions_only: bool = False
    detector: str = DETECTOR
    captioner: str | None = None
    captioner_url: Url | None = None
    precision: Precision = "auto"
    allow_missing: bool = False
    allow_changed: bool = False
    ray: str | None = None
    workers: Count = 2

    @property
    def sources(self) -> list[str]:
        return [name.strip() for name in self.source.split("+")]

    def captioner_of(self, source: str) -> str:
        return self.captioner or (FLORENCE if source == "florence" else CAPTIONER)

    @property
    def models(self) -> list[str]:
        """Those that the sources load. A user's source may mean anything by a name but a folder."""
        used = {
            "dense": [
                self.detector,
                MATCHER,
                *([] if self.captioner_url else [self.captioner_of("dense")]),
            ],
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
        if self.captioner_url and (not self.captioner or "florence" in self.sources):
            raise ValueError("captioner_url needs the served model's name as captioner, and dense")
        if len(reading) > 1:
            raise ValueError(f"only one of {', '.join(sorted(reading))} can read `file`")
        if reading and self.file == NO_FILE:
            raise ValueError(f"the source {reading.pop()} needs `file` to name what it reads")
        return self


class FocusParams(Section):
    source: Literal["none", "witnesses", "captioner", "matcher", "file"] = "none"
    file: str = NO_FILE
    captioner: str = CAPTIONER
    captioner_url: Url | None = None
    precision: Precision = "auto"

    @property
    def models(self) -> list[str]:
        own = [] if self.captioner_url else [self.captioner]
        used = {"captioner": own, "matcher": [MATCHER], "witnesses": [*own, DETECTOR, MATCHER]}
        return used.get(self.source, [])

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
    geometry: bool = False


class WordParams(Section):
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    file: str = NO_FILE


class ContextParams(Section):
    """How a question about a new picture gets its context."""

    describe: DescribeParams = DescribeParams()
    focus: FocusParams = FocusParams()
    retrieve: RetrieveParams = RetrieveParams()
    select: SelectParams = SelectParams()


class PretrainParams(Section):
    source: Literal["none", "squad", "file"] = "none"
    file: str = NO_FILE
    max_words: Annotated[Count, Field(le=MOST_WORDS_AT_ONCE)] = 128
    reader: SpanParams = SpanParams()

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
    examples: Annotated[Natural, Field(le=20_000)] = 6000


class Params(Section):
    dataset: DatasetParams = DatasetParams()
    folds: list[Natural] = Field([0], min_length=1)
    seeds: list[Natural] = Field([0], min_length=1)
    describe: DescribeParams = DescribeParams()
    focus: FocusParams = FocusParams()
    features: FeatureParams = FeatureParams()
    retrieve: RetrieveParams = RetrieveParams()
    select: SelectParams = SelectParams()
    words: WordParams = WordParams()
    pretrain: PretrainParams = PretrainParams()
    readers: Annotated[
        dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$")], AnyReaderParams],
        Field(min_length=1),
    ]
    evaluate: EvaluateParams = EvaluateParams()
    report: ReportParams = ReportParams()

    def repeats(self, reader: str) -> list[ReaderParams]:
        """Its params for each of the seeds, which are added to its own."""
        own = self.readers[reader]
        if not isinstance(own, TrainingParams):
            return [own]
        return [own.model_copy(update={"seed": (own.seed + s) % 2**32}) for s in self.seeds]

    @property
    def qanets(self) -> dict[str, QANetParams]:
        return {name: r for name, r in self.readers.items() if isinstance(r, QANetParams)}

    @field_validator("seeds")
    @classmethod
    def _check_seeds(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is listed twice")
        return seeds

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
        for name, any_reader in self.readers.items():
            if any_reader.head == "cnn" and not self.features.model:
                raise ValueError(f"readers.{name}: the cnn head needs features.model")
        for name, reader in self.qanets.items():
            faults = {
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
    return params

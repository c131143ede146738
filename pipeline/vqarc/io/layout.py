"""Where a project keeps each stage's output. dvc.yaml names the same paths."""

from pathlib import Path

INGESTED = Path("data/ingest")
IMAGES = INGESTED / "images.parquet"
QUESTIONS = INGESTED / "questions.parquet"
SPLITS = INGESTED / "splits.parquet"
LABELS = INGESTED / "labels.parquet"
TEST_LABELS = INGESTED / "test_labels.parquet"
FACTS = INGESTED / "facts.parquet"
PARAGRAPHS = Path("data/describe/paragraphs.parquet")
FOCUS = Path("data/focus/focus.parquet")
FEATURES = Path("data/features/features.parquet")
VECTORS = Path("data/vectors")
PRETRAINED = Path("data/pretrained")
COLLECTION = Path("data/collection")
ANSWERS = Path("results/answers.csv")
REPORT = Path("report.html")
TABLES = Path("tables.md")


def retriever(fold: int) -> Path:
    return Path(f"data/retrievers/fold{fold}")


def candidates(fold: int) -> Path:
    return Path(f"data/candidates/fold{fold}.parquet")


def contexts(fold: int) -> Path:
    return Path(f"data/contexts/fold{fold}")


def tokens(fold: int) -> Path:
    return Path(f"data/tokens/fold{fold}")


def baseline(fold: int) -> Path:
    return Path(f"data/baseline/fold{fold}.parquet")


def model(reader: str, fold: int) -> Path:
    return Path(f"models/{reader}/fold{fold}")


def curve(reader: str, fold: int) -> Path:
    return Path(f"data/curves/{reader}/fold{fold}")


def speed(reader: str, fold: int, stage: str) -> Path:
    return Path(f"data/speed/{reader}/fold{fold}-{stage}.json")


def predictions(reader: str, fold: int) -> Path:
    return Path(f"data/predictions/{reader}/fold{fold}.parquet")


def results(reader: str) -> Path:
    return Path(f"results/{reader}")


def held_out_types(fold: int) -> Path:
    return Path(f"data/retrievers/fold{fold}.held_out.parquet")


def fingerprint(stage: str) -> Path:
    return Path(f"data/fingerprints/{stage}.json")

"""The files of a pretrained reader's folder."""

from pathlib import Path
from typing import Any, NamedTuple

from vqarc.config.readers import CandidateParams, QANetParams, SpanParams, for_its_head
from vqarc.config.section import validate
from vqarc.io.files import naming_damage, read_json
from vqarc.io.schemas import check_version

SETTINGS, WEIGHTS = "checkpoint.json", "weights.safetensors"
SHIPPED = Path(__file__).parents[1] / "readers/everyday"  # the default reader


class Checkpoint(NamedTuple):
    reader: QANetParams
    vectors: list[float]  # their fingerprint
    answers: list[str]  # those that a candidate reader knows
    made_by: dict[str, Any]


def read_checkpoint(folder: Path) -> Checkpoint:
    settings = read_json(folder / SETTINGS)
    with naming_damage(folder / SETTINGS):
        check_version(folder, settings.get("format_version"))
        kind = CandidateParams if settings["reader"].get("head") == "candidates" else SpanParams
        reader: QANetParams = validate(kind, for_its_head(settings["reader"]), str(folder))
        return Checkpoint(
            reader, settings["vectors"], settings.get("answers", []), settings["made_by"]
        )

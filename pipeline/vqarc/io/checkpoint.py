"""The files of a pretrained reader's folder."""

from pathlib import Path

from vqarc.config.readers import SpanParams, for_its_head
from vqarc.config.section import validate
from vqarc.io.files import naming_damage, read_json
from vqarc.io.schemas import check_version

SETTINGS, WEIGHTS = "checkpoint.json", "weights.safetensors"


def read_checkpoint(folder: Path) -> tuple[SpanParams, list[float]]:
    """Its reader's params, and the fingerprint of its word vectors."""
    settings = read_json(folder / SETTINGS)
    with naming_damage(folder / SETTINGS):
        check_version(folder, settings.get("format_version"))
        reader = validate(SpanParams, for_its_head(settings["reader"]), str(folder))
        return reader, settings["vectors"]

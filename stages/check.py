"""Check params.yaml and the data that it names, and fingerprint its models and modules."""

from pathlib import Path

from vqarc.app import fingerprints
from vqarc.app.checks import check_data, check_own_pictures, check_pipeline, check_pretrained
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.console import say


def main(params: Params) -> None:
    check_pipeline(params)
    check_data(params, Path(params.dataset.path), Path(params.dataset.images))
    check_own_pictures(params)
    check_pretrained(params)
    fingerprints.write_fingerprints(params)
    say(f"params.yaml is valid, for the dataset {params.dataset.name}")


if __name__ == "__main__":
    fingerprints.restore_links()
    stage.run(main)

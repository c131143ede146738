"""Check params.yaml and the data that it names, and fingerprint its models and modules."""

from pathlib import Path

from vqarc.core import stage, watch
from vqarc.core.console import say
from vqarc.core.params import Params
from vqarc.datasets.required import check_data


def main(params: Params) -> None:
    check_data(params, Path(params.dataset.path), Path(params.dataset.images))
    watch.write_fingerprints(params)
    say(f"params.yaml is valid: {params.dataset.name}, read by {', '.join(params.readers)}")


if __name__ == "__main__":
    watch.restore_links()
    stage.run(main)

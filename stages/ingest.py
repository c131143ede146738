"""Turn a dataset into tables of images, questions, labels and facts."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.config.registry import UNLABELLED
from vqarc.datasets.ingest import ingest, ingest_unlabelled
from vqarc.io import layout


def main(params: Params) -> None:
    load = ingest_unlabelled if params.dataset.name == UNLABELLED else ingest
    load(params.dataset, layout.INGESTED)


if __name__ == "__main__":
    stage.run(main)

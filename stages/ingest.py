"""Turn a dataset into tables of images, questions, labels and facts."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.datasets.ingest import ingest
from vqarc.io import layout


def main(params: Params) -> None:
    ingest(params.dataset, layout.INGESTED)


if __name__ == "__main__":
    stage.run(main)

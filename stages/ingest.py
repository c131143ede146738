"""Turn a dataset into tables of images, questions, labels and facts."""

from vqarc.core import layout, stage
from vqarc.core.params import Params
from vqarc.datasets.ingest import ingest


def main(params: Params) -> None:
    ingest(params.dataset, layout.INGESTED)


if __name__ == "__main__":
    stage.run(main)

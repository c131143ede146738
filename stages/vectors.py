"""Take the frozen word vectors from a model or a file."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.context.vectors import write_vectors
from vqarc.io import layout


def main(params: Params) -> None:
    write_vectors(layout.VECTORS, params.words)


if __name__ == "__main__":
    stage.run(main)

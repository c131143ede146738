"""Take the frozen word vectors from a model or a file."""

from vqarc.core import layout, stage
from vqarc.core.params import Params
from vqarc.text.vectors import write_vectors


def main(params: Params) -> None:
    write_vectors(layout.VECTORS, params.words)


if __name__ == "__main__":
    stage.run(main)

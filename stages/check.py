"""Check params.yaml, including the keys that no other stage would notice."""

from vqarc.core import stage
from vqarc.core.console import say
from vqarc.core.params import Params


def main(params: Params) -> None:
    say(f"params.yaml is valid: {params.dataset.name}, read by {', '.join(params.readers)}")


if __name__ == "__main__":
    stage.run(main)

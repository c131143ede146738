"""How a script in stages/ starts."""

import argparse
import inspect
from collections.abc import Callable

from vqarc.config.params import load_params
from vqarc.console import reporting_errors


def run(main: Callable[..., None]) -> None:
    """Call `main` with the checked params, and its other arguments from the command line."""
    parser = argparse.ArgumentParser(description=inspect.getdoc(inspect.getmodule(main)))
    for name, parameter in list(inspect.signature(main).parameters.items())[1:]:
        parser.add_argument(f"--{name}", type=parameter.annotation, required=True)
    arguments = vars(parser.parse_args())
    with reporting_errors():
        main(load_params(), **arguments)

"""Copy a finished project's results into benchmarks/results/<the project folder's name>."""

import shutil
from pathlib import Path

import typer

from vqarc.core import layout
from vqarc.core.params import load_params


def main(project: Path) -> None:
    (reader,) = load_params(project / "params.yaml").readers
    results = project / layout.results(reader)
    target = Path(__file__).parent / "results" / project.resolve().name
    target.mkdir(parents=True, exist_ok=True)
    for file in (project / "params.yaml", results / "metrics.json", results / "predictions.csv"):
        shutil.copyfile(file, target / file.name)


if __name__ == "__main__":
    typer.run(main)

"""Copy a finished project's results into benchmarks/results/<the project folder's name>.

Readers after the first get their own name added. If only pretrain ran, they are SQuAD's.
"""

import shutil
from pathlib import Path

import typer

from vqarc.config.params import load_params
from vqarc.io import layout


def main(project: Path) -> None:
    name = project.resolve().name
    first, *others = load_params(project / "params.yaml").readers
    runs = {name: layout.results(first)} | {f"{name}-{r}": layout.results(r) for r in others}
    scored = {run: results for run, results in runs.items() if (project / results).exists()}
    for run, results in (scored or {name: layout.PRETRAINED}).items():
        target = Path(__file__).parent / "results" / run
        target.mkdir(parents=True, exist_ok=True)
        for file in (Path("params.yaml"), results / "metrics.json", results / "predictions.csv"):
            shutil.copyfile(project / file, target / file.name)


if __name__ == "__main__":
    typer.run(main)

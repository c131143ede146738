"""Score one reader over all folds."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.evaluation.metrics import headline, score, spread
from vqarc.evaluation.outcomes import load_outcomes
from vqarc.evaluation.results import write_results
from vqarc.io import layout, schemas


def main(params: Params, reader: str) -> None:
    each_seed = (load_outcomes(reader, params.folds, repeat=n) for n in range(len(params.seeds)))
    runs = list(filter(None, each_seed))  # a reader that learns nothing runs once
    metrics = score(runs[0], params.evaluate) | {"dataset": schemas.made_by(layout.TEST_LABELS)}
    if validated := load_outcomes(reader, params.folds, split="validation"):
        metrics["validation"] = {"questions": len(validated)} | headline(validated)
    if len(runs) > 1:
        metrics["seeds"] = spread(runs)
    write_results(layout.results(reader), reader, runs[0], metrics)


if __name__ == "__main__":
    stage.run(main)

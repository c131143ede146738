"""Score one reader over all folds."""

from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.console import say
from vqarc.evaluation.metrics import score, write_predictions
from vqarc.evaluation.outcomes import load_outcomes
from vqarc.io import layout, schemas
from vqarc.io.files import write_json


def main(params: Params, reader: str) -> None:
    outcomes = load_outcomes(reader, params.folds)
    details = score(outcomes, params.evaluate)
    dataset = schemas.made_by(layout.TEST_LABELS)
    details["dataset"] = dataset
    headline = {name: details[name] for name in ("top1", "top3")}
    headline |= {f"question_only_{name}": details["question_only"][name] for name in headline}

    folder = layout.results(reader)
    write_json(folder / "summary.json", headline)
    write_json(folder / "metrics.json", details)
    write_predictions(folder / "predictions.csv", outcomes, with_fold=dataset["folds"] > 1)
    say(
        "{reader}: top-1 {top1}%, top-3 {top3}%; question only {question_only_top1}%,"
        " {question_only_top3}%".format(reader=reader, **headline)
    )
    if "caution" in details:
        say(details["caution"])


if __name__ == "__main__":
    stage.run(main)

"""Fit the rules that give the dense source's claims their chances.

    python tools/fit_claims.py collect PICTURES [--boxes FOLDER]
    python tools/fit_claims.py fit

`collect` adds the pictures' claims to claims.parquet beside this file. People's boxes label those
that they can; `true` is for you to fill in for the others, and `fit` passes over any without it.
"""

import copy
import json
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict

from vqarc.captioning.claims import RULES, Claim
from vqarc.captioning.dense.source import Dense
from vqarc.config.params import DescribeParams
from vqarc.datasets.coco_boxes import Annotated, load_boxes
from vqarc.io.image_names import list_images
from vqarc.io.images import Picture
from vqarc.records.boxes import iou
from vqarc.text.coco_classes import classes_named
from vqarc.text.words import base_forms

TABLE = Path(__file__).with_name("claims.parquet")
_SECOND_LOOK = ["crop", "yes"]
_PENALTIES = {"alpha": [1, 10, 100]}
_OF_MEASURED = 4.6  # 99%, for what is read off the pixels
_OF_PROSE = 2.9  # 95%; on rendered, blurred pages, 90 of 93 such lines were read right
_LEAST_IOU = 0.3  # a sentence is true if the thing is about there
_FEWEST = 3  # of each label, for a rule to get weights and not only its share of true claims
app = typer.Typer()


def by_boxes(claims: Sequence[Claim], truth: Annotated) -> Iterator[bool | None]:
    """What people's boxes say of each claim, if anything. A box makes one detection true."""
    unused = {rule: copy.deepcopy(truth.boxes) for rule in ("glimpsed", "detected")}
    for claim in claims:
        name = next(iter(classes_named(claim.text, truth.classes)), "")
        if claim.rule in unused and claim.box:
            boxes = unused[claim.rule].get(name, [])
            overlap, nearest = max(((iou(claim.box, box), box) for box in boxes), default=(0, None))
            if overlap >= _LEAST_IOU:
                boxes.remove(nearest)
            yield overlap >= _LEAST_IOU
        elif claim.rule == "present" or (claim.rule == "tagged" and claim.evidence["undetected"]):
            yield name in {*truth.boxes, *classes_named(". ".join(truth.captions), truth.classes)}
        elif claim.rule in ("count", "at least"):
            said = next(int(word) for word in base_forms(claim.text) if word.isdecimal())
            count = len(truth.boxes.get(name, []))
            yield count == said if claim.rule == "count" else count >= said
        else:
            yield None


def rows_of(image: str, claims: Sequence[Claim], truth: Annotated | None) -> list[dict]:
    return [
        {"image": image, "rule": claim.rule, "text": claim.text, "box": claim.box}
        | {"evidence": json.dumps({name: round(x, 3) for name, x in claim.evidence.items()})}
        | {"true": true, "labelled_by": None if true is None else "boxes"}
        for claim, true in zip(
            claims, by_boxes(claims, truth) if truth else repeat(None), strict=False
        )
    ]


@app.command()
def collect(pictures: Path, boxes: Path | None = None) -> None:
    table, files, dense = pd.read_parquet(TABLE), list_images(pictures), Dense(DescribeParams())
    truths = load_boxes(boxes, files) if boxes else {}
    rows = [
        row
        for image in sorted(files.keys() - set(table["image"]))
        for row in rows_of(image, dense.claims(Picture(files[image])), truths.get(image))
    ]
    pd.concat([table, pd.DataFrame(rows)], ignore_index=True).to_parquet(TABLE, compression="zstd")


def fit_rule(rule: str, claims: pd.DataFrame) -> dict[str, float]:
    """Prints the rule's calibration on pictures that were held out."""
    evidence, true = (
        pd.DataFrame(map(json.loads, claims["evidence"])),
        claims["true"].to_numpy(bool),
    )
    if rule == "noticed":
        evidence = evidence.drop(columns=_SECOND_LOOK)
    if min(true.sum(), (~true).sum()) < _FEWEST:
        return {"bias": np.log((true.sum() + 1) / ((~true).sum() + 1))}
    scales = evidence.std().replace(0, 1)  # so that the penalty holds every weight back alike
    scaled, folds = evidence / scales, list(GroupKFold(5).split(evidence, groups=claims["image"]))
    loss = make_scorer(
        log_loss, response_method="predict_proba", greater_is_better=False, labels=[False, True]
    )
    search = GridSearchCV(LogisticRegression(max_iter=1000), _PENALTIES, scoring=loss, cv=folds)
    model = search.fit(scaled, true).best_estimator_
    held = cross_val_predict(model, scaled, true, cv=folds, method="predict_proba")[:, 1]
    told = held >= 0.5
    shares = f"{held[told].mean():.0%} expected, {true[told].mean():.0%} true"
    print(f"{rule:12} {len(claims):5} claims, {told.sum():5} above even: {shares}")
    return {"bias": model.intercept_[0], **(model.coef_[0] / scales)}


@app.command()
def fit() -> None:
    table = pd.read_parquet(TABLE).dropna(subset="true")
    rules = {"measured": {"bias": _OF_MEASURED}, "prose": {"bias": _OF_PROSE}}
    for rule, claims in [*table.groupby("rule"), ("noticed", table[table["rule"] == "tagged"])]:
        rules[rule] = {name: round(float(w), 3) for name, w in fit_rule(rule, claims).items()}
    RULES.write_text(json.dumps(rules, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    app()

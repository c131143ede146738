"""How true paragraphs are, against people's boxes and captions."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from vqarc.datasets.coco_boxes import Annotated
from vqarc.records.boxes import area, iou
from vqarc.records.sentence import Sentence
from vqarc.text.coco_classes import classes_named

LEAST_IOU = 0.5
_WHOLE_PICTURE = 0.95  # of its area


def grounding(
    paragraphs: Mapping[str, Sequence[Sentence]], annotations: Mapping[str, Annotated]
) -> dict[str, float]:
    """In percent, over the pictures that have boxes. docs/scoring.md defines each measure."""
    counted: dict[str, list[bool]] = {"invented": [], "found": [], "boxed": [], "placed": []}
    for image in annotations.keys() & paragraphs.keys():
        truth, named = annotations[image], set()
        for sentence in paragraphs[image]:
            classes = classes_named(sentence.text, truth.classes)
            named.update(classes)
            box = sentence.box or (0, 0, *truth.size)
            counted["boxed"].append(area(box) < _WHOLE_PICTURE * area((0, 0, *truth.size)))
            if classes and counted["boxed"][-1]:
                fits = (iou(box, theirs) >= LEAST_IOU for theirs in truth.boxes.get(classes[0], []))
                counted["placed"].append(any(fits))
        there = {*truth.boxes, *classes_named(". ".join(truth.captions), truth.classes)}
        counted["invented"] += [name not in there for name in named]
        counted["found"] += [name in named for name in truth.boxes]
    return {name: round(100 * fmean(own), 2) for name, own in counted.items() if own}

"""How well a collection is searched and questioned, against people's captions and boxes.

    python benchmarks/finding.py COLLECTION ANNOTATIONS

ANNOTATIONS is a folder with COCO's instances*.json and captions*.json.
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

from sklearn.metrics import f1_score

from vqarc import Collection
from vqarc.datasets.coco_boxes import load_boxes

FEWEST_PICTURES = 5  # of a class that is asked about


def main(path: str, annotations: str) -> None:
    collection = Collection(path)
    truth = load_boxes(Path(annotations), collection.images)
    found = {
        image: [hit.image for hit in collection.find(own.captions[0], top=5)]
        for image, own in truth.items()
        if own.captions
    }
    first, among = (fmean(image in hits[:n] for image, hits in found.items()) for n in (1, 5))
    nothing = fmean(not hits for hits in found.values())
    print(f"{len(found)} captions over {len(collection.images)} pictures:", end=" ")
    print(f"first {first:.1%}, among five {among:.1%}, nothing found {nothing:.1%}")

    counts = Counter(name for own in truth.values() for name in own.boxes)
    asked = [name for name, count in counts.items() if count >= FEWEST_PICTURES]
    judged = {
        name: [
            (name in truth[row.image].boxes, row.answer == "yes")
            for row in collection.ask(f"Is there any {name}?")
            if row.image in truth
        ]
        for name in asked
    }
    pooled = f1_score(*zip(*(pair for own in judged.values() for pair in own), strict=True))
    mean = fmean(f1_score(*zip(*own, strict=True)) for own in judged.values())
    print(f"presence of {len(asked)} classes: F1 {pooled:.1%} pooled, {mean:.1%} as their mean")


if __name__ == "__main__":
    main(*sys.argv[1:])

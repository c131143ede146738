"""Everyday things that go by more than one name."""

from vqarc.text.words import base_forms, content_stems

SYNONYMS = {
    "bike": "bicycle",
    "book shelf": "bookshelf",
    "bookcase": "bookshelf",
    "cell phone": "phone",
    "couch": "sofa",
    "countertop": "counter",
    "dining table": "table",
    "fridge": "refrigerator",
    "photograph": "photo",
    "plane": "airplane",
    "potted plant": "plant",
    "remote control": "remote",
    "telephone": "phone",
    "tub": "bathtub",
    "tv": "television",
}


def stems_with_synonyms(text: str) -> set[str]:
    """So that a question about a television finds a sentence about a TV."""
    padded = f" {' '.join(base_forms(text))} "
    pairs = [pair for pair in SYNONYMS.items() if any(f" {name} " in padded for name in pair)]
    return content_stems(text).union(
        *(content_stems(name.split()[-1]) for p in pairs for name in p)
    )

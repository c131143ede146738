"""Which classes of object a text names. COCO's go by other names too, as in CHAIR."""

import re
from collections.abc import Collection
from functools import cache

from vqarc.text.words import base_forms

CLASSES = tuple(
    re.split(
        r",\s+",
        """person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light,
        fire hydrant, stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant,
        bear, zebra, giraffe, backpack, umbrella, handbag, tie, suitcase, frisbee, skis, snowboard,
        sports ball, kite, baseball bat, baseball glove, skateboard, surfboard, tennis racket,
        bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange,
        broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed,
        dining table, toilet, tv, laptop, mouse, remote, keyboard, cell phone, microwave, oven,
        toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear, hair drier,
        toothbrush""",
    )
)
_OTHER_NAMES = {
    "person": """man, woman, boy, girl, child, kid, baby, toddler, teenager, adult, lady, guy,
        player, rider, skier, snowboarder, surfer, skateboarder, skater, cyclist, biker,
        motorcyclist, batter, catcher, pitcher, umpire, chef, worker, officer, policeman, soldier,
        student, pedestrian, passenger, bride, groom, mother, father, couple, spectator, driver,
        cowboy""",
    "bicycle": "bike",
    "car": "automobile, van, minivan, sedan, suv, jeep, taxi, cab",
    "motorcycle": "motorbike, motor bike, dirt bike, scooter, moped",
    "airplane": "plane, jet, aircraft, jetliner, airliner, biplane",
    "bus": "minibus",
    "train": "locomotive, tram, trolley, train car",
    "truck": "pickup, lorry, firetruck",
    "boat": "ship, sailboat, canoe, kayak, yacht, ferry, raft",
    "traffic light": "traffic signal, stop light, stoplight",
    "fire hydrant": "hydrant",
    "bird": """duck, goose, swan, pigeon, seagull, gull, crow, parrot, owl, eagle, penguin,
        flamingo, peacock, ostrich, heron, pelican, hummingbird, sparrow""",
    "cat": "kitten, kitty",
    "dog": "puppy, poodle, bulldog, terrier, pug",
    "horse": "pony, foal",
    "sheep": "lamb, ram, goat",
    "cow": "cattle, bull, calf, ox, buffalo, bison",
    "bear": "panda",
    "backpack": "rucksack",
    "handbag": "purse, wallet, briefcase",
    "tie": "necktie",
    "suitcase": "luggage",
    "skis": "ski",
    "sports ball": "ball",
    "baseball bat": "bat",
    "baseball glove": "mitt",
    "tennis racket": "racket, racquet",
    "cup": "mug",
    "sandwich": "burger, hamburger, cheeseburger",
    "hot dog": "hotdog",
    "donut": "doughnut, bagel",
    "cake": "cupcake, cheesecake",
    "chair": "armchair, stool, seat",
    "couch": "sofa, loveseat, futon",
    "potted plant": "houseplant",
    "dining table": "table, desk",
    "toilet": "urinal, toilet bowl, toilet seat",
    "tv": "television, monitor",
    "laptop": "computer, laptop computer",
    "mouse": "computer mouse",
    "keyboard": "computer keyboard",
    "cell phone": "phone, cellphone, smartphone, telephone",
    "microwave": "microwave oven",
    "oven": "stove, stovetop",
    "refrigerator": "fridge, freezer",
    "teddy bear": "teddy",
    "hair drier": "hair dryer",
}
_PLAIN_NAMES = {
    "couch": "sofa",
    "dining table": "table",
    "hair drier": "hair dryer",
    "sports ball": "ball",
    "tv": "television",
}
_NO_OBJECTS = (
    "toilet paper",
    "train track",
    "train station",
    "bus stop",
    "ski slope",
    "ski lift",
    "ski pole",
)
# A fruit has an article before it and no noun after it.
_ORANGE_AS_COLOR = re.compile(
    r"(?<!\ban )(?<!\bthe )\borange\b|\borange (?!(?:is|on|in|at|next|and|with|to)\b)", re.I
)


def plain_name(name: str) -> str:
    return _PLAIN_NAMES.get(name, name)


def other_names(name: str) -> list[str]:
    return [other.strip() for other in _OTHER_NAMES.get(name, "").split(",") if other]


@cache
def _classes_by_name(classes: tuple[str, ...]) -> dict[tuple[str, ...], str | None]:
    names: dict[str, str | None] = dict.fromkeys(_NO_OBJECTS)
    names |= {other: name for name in classes for other in _OTHER_NAMES.get(name, name).split(",")}
    names |= {name: name for name in classes}
    return {tuple(base_forms(name)): meant for name, meant in names.items()}


def classes_named(text: str, classes: Collection[str]) -> list[str]:
    """In their order in the text. The longest name wins, so a hot dog is no dog."""
    by_name, words = _classes_by_name(tuple(classes)), base_forms(_ORANGE_AS_COLOR.sub(" ", text))
    named, longest = [], max(map(len, by_name))
    while words:
        size = next((n for n in range(longest, 0, -1) if tuple(words[:n]) in by_name), 1)
        named.append(by_name.get(tuple(words[:size])))
        del words[:size]
    return list(filter(None, named))

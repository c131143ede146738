"""Words for kinds of things. A paragraph says "pizza", and a user asks about food."""

import re
from functools import cache

from vqarc.text.coco_classes import other_names
from vqarc.text.words import base_forms

_FRUIT = """apple, banana, lemon, lime, grapefruit, pear, peach, plum, fig, cherry, grape,
    strawberry, blueberry, raspberry, watermelon, melon, pineapple, mango, kiwi, orange"""
_VEGETABLES = """tomato, cucumber, lettuce, spinach, cabbage, broccoli, cauliflower, carrot, celery,
    asparagus, bean, pea, corn, potato, onion, garlic, pepper, eggplant, pumpkin"""
_DESSERTS = "cake, cupcake, muffin, pie, pastry, donut, cookie, chocolate, candy, ice cream"
_INSECTS = "bee, butterfly, dragonfly, beetle, ant"
_PETS = "dog, cat, hamster, rabbit, parrot"
_MEMBERS = {
    "fruit": _FRUIT,
    "vegetable": _VEGETABLES,
    "dessert": _DESSERTS,
    "food": f"""{_FRUIT}, {_VEGETABLES}, {_DESSERTS}, fruit, vegetable, meal, bread, toast, bagel,
        croissant, sandwich, hamburger, hot dog, pizza, fries, taco, burrito, sushi, dumpling,
        pasta, noodle, rice, soup, salad, cereal, egg, omelette, cheese, meat, steak, bacon, ham,
        sausage, shrimp, pancake, waffle""",
    "drink": "coffee, tea, milk, juice, soda, beer, wine, cocktail",
    "insect": _INSECTS,
    "pet": _PETS,
    "animal": f"""{_PETS}, {_INSECTS}, horse, donkey, cow, sheep, goat, pig, rat, squirrel, deer,
        moose, fox, wolf, bear, lion, tiger, leopard, elephant, giraffe, zebra, rhinoceros, buffalo,
        hippopotamus, antelope, camel, llama, monkey, gorilla, kangaroo, koala, raccoon, dolphin,
        whale, shark, fish, turtle, frog, lizard, snake, crocodile, bird, panda""",
    "vehicle": "car, truck, ambulance, bus, tractor, motorcycle, bicycle, train, airplane, boat",
    "furniture": """bed, crib, nightstand, dresser, wardrobe, cabinet, bookshelf, desk, table,
        chair, stool, couch""",
    "appliance": "refrigerator, oven, microwave, toaster, dishwasher, washing machine, blender",
    "tool": "hammer, screwdriver, wrench, pliers, drill, axe, shovel, rake",
    "instrument": "guitar, piano, violin, cello, drum, trumpet, saxophone, flute, accordion, harp",
    "flower": "rose, tulip, sunflower, daisy, orchid",
    "child": "boy, girl, baby, kid, toddler",
}
_SAME = {"kid": "child", "beverage": "drink", "musical instrument": "instrument", "human": "person"}


@cache
def members_of(name: str) -> list[str]:
    """The names of what counts as one. Empty if the name is no kind of things."""
    kind = " ".join(base_forms(name))
    kind = _SAME.get(kind, kind)
    return re.split(r",\s+", _MEMBERS[kind]) if kind in _MEMBERS else other_names(kind)

"""Net recall: how much a paragraph says about its own image that any other would not."""

from collections import defaultdict
from collections.abc import Iterable

from vqarc.records.sentence import Paragraphs
from vqarc.text.answers import normalise
from vqarc.text.words import base_forms


def net_recall(answers: Iterable[tuple[str, str]], paragraphs: Paragraphs) -> dict[str, float]:
    """In percent, over (image, answer) pairs whose answer is one item, and not yes or no.

    `other` is the mean over all other images asked about, so no random pairing is involved.
    """
    single = [(image, normalise(answer)) for image, answer in answers if "," not in answer]
    single = [(image, answer) for image, answer in single if answer not in ("yes", "no")]
    images, wanted = {image for image, _ in single}, {answer for _, answer in single}
    longest = max((answer.count(" ") + 1 for answer in wanted), default=0)
    holders = defaultdict(set)
    for image in images:
        for sentence in paragraphs.get(image, []):
            words = base_forms(sentence.text)
            for size in range(1, min(longest, len(words)) + 1):
                for start in range(len(words) - size + 1):
                    if (phrase := " ".join(words[start : start + size])) in wanted:
                        holders[phrase].add(image)
    own = sum(image in holders[answer] for image, answer in single)
    other = (sum(len(holders[answer]) for _, answer in single) - own) / max(len(images) - 1, 1)
    shares = {"own": own, "other": other, "net": own - other}
    return {name: round(100 * count / max(len(single), 1), 2) for name, count in shares.items()}

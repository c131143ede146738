"""Examples as a `Batch`. Each step works on all of them at once, to keep a GPU busy."""

import numpy as np
import torch

from vqarc.context.examples import Corpus
from vqarc.context.padding import Contexts, mask_of, padded_count, spread
from vqarc.context.pieces import lay_out
from vqarc.context.tokenize import NULL_WORD
from vqarc.records.batch import FLAGS, Batch, Pieces, Text, Words
from vqarc.records.sentence import KINDS

_FACT, _FOCUS = KINDS.index("fact"), KINDS.index("focus")
_NEARBY = np.array([1, 2, 3, 4, 0, 4, 3, 2, 1]) / 10


class Queries:
    """Questions or choices, padded. `owners` has each one's row among the contexts."""

    def __init__(self, corpus: Corpus, texts: np.ndarray, owners: np.ndarray) -> None:
        lengths = corpus.words.lengths[texts]
        self.words = spread(corpus.words.values[corpus.words.places(texts)], mask_of(lengths))
        self.mask = mask_of(lengths.clip(1))  # an empty text is the null word
        self.owners = owners


def among(words: np.ndarray, others: np.ndarray, kinds: np.ndarray | None = None) -> np.ndarray:
    """For each word, whether its row of the others has it too, or one of its kind. 0 never is."""
    ours, theirs = (words, others) if kinds is None else (kinds[words], kinds[others])
    used = np.zeros(max(ours.max(), theirs.max()) + 1, bool)
    used[theirs], used[0] = True, False
    numbers = used.cumsum(dtype=np.int32) * used  # few, however large the vocabulary
    width = numbers.max() + 1
    rows = np.arange(len(ours))[:, None] * width
    present = np.zeros(len(ours) * width, bool)
    present[rows + numbers[theirs]] = True
    present[rows] = False
    return present[rows + numbers[ours]]


def collate(
    contexts: Contexts, choices: Queries | None, match_features: bool, positions: int | None
) -> Batch:
    """`positions` is how many a transformer has, if one embeds the words."""
    corpus, words, stems = contexts.corpus, contexts.words, contexts.corpus.stems
    question = Queries(corpus, corpus.questions[contexts.rows], np.arange(len(words)))
    queries = [question, choices] if choices else [question]
    kinds = contexts.of_sentences(corpus.kinds.values, -1)
    is_fact, is_focus = kinds == _FACT, kinds == _FOCUS
    asked = among(words, question.words, stems)
    opens = np.diff(contexts.sentences, prepend=-1) > 0
    pictured = among(words * is_fact, words * ~is_fact, stems) if is_fact.any() else is_fact
    flags = [np.stack([opens, asked, pictured, is_fact, is_focus], axis=-1)]
    for query in queries:
        flags.append(np.zeros((*query.words.shape, len(FLAGS)), bool))
        flags[-1][..., 1] = among(query.words, words[query.owners], stems)
        flags[-1][..., 4] = among(query.words, (words * is_focus)[query.owners], stems)

    groups: list[Contexts | Queries] = [contexts, *queries]
    vocabulary: Words | Pieces
    if positions:
        passages = [(group.words, group.mask) for group in groups]
        owners = choices.owners if choices else None
        vocabulary, rows = lay_out(corpus.vector_ids, passages, owners, positions)
    else:
        vocabulary, rows = _distinct_words(corpus, [group.words for group in groups])
    texts = [
        Text(*map(torch.from_numpy, arrays))
        for arrays in zip(rows, flags, [group.mask for group in groups], strict=True)
    ]
    features = _match_features(contexts, question, asked) if match_features else None
    return Batch(vocabulary, texts[0], texts[1], features, texts[2] if choices else None)


def _distinct_words(corpus: Corpus, groups: list[np.ndarray]) -> tuple[Words, list[np.ndarray]]:
    used = np.zeros(len(corpus.forms), bool)
    for words in groups:
        used[words] = True
    distinct, numbers = np.flatnonzero(used), used.cumsum() - 1
    distinct = np.append(distinct, [NULL_WORD] * (padded_count(len(distinct)) - len(distinct)))
    lengths = corpus.vector_ids.lengths[distinct]
    pieces = corpus.vector_ids.values[corpus.vector_ids.places(distinct)].astype(np.int64)
    # The last word is padding, and takes the padding of the pieces.
    pieces = np.pad(pieces, (0, -len(pieces) % (2 * len(distinct))))
    arrays = (pieces, lengths.cumsum() - lengths, corpus.characters[distinct])
    return Words(*map(torch.from_numpy, arrays)), [numbers[words] for words in groups]


def _match_features(contexts: Contexts, question: Queries, asked: np.ndarray) -> torch.Tensor:
    corpus, (count, length) = contexts.corpus, asked.shape
    sentences, stem_count = contexts.sentences + 1, corpus.stems.max() + 1
    rows, places = asked.nonzero()
    width = sentences.max() + 1
    hits = (rows * width + sentences[rows, places]) * stem_count
    hits = np.unique(hits + corpus.stems[contexts.words[rows, places]]) // stem_count
    wanted = (np.diff(np.sort(corpus.stems[question.words]), prepend=0) > 0).sum(1, keepdims=True)
    shares = np.bincount(hits, minlength=count * width).reshape(count, width) / wanted.clip(1)
    own_share = np.take_along_axis(shares, sentences, axis=1)
    apart = np.pad(asked, ((0, 0), (len(_NEARBY), 0)))  # so that no row reaches into the next
    nearby = np.convolve(apart.ravel(), _NEARBY, "same").reshape(apart.shape)[:, -length:]
    scores = contexts.of_sentences(corpus.scores.values, 0).clip(1e-3, 1)  # some go past 1
    columns = [
        contexts.of_tokens(corpus.capitals.values),
        among(contexts.words, question.words),
        own_share,
        (own_share == shares.max(1, keepdims=True)) & (own_share > 0),
        nearby,
        scores,
        np.log10(scores) / 3,
    ]
    return torch.from_numpy(np.stack(columns, axis=-1, dtype=np.float32))

"""The frozen word vectors. They depend on no dataset, so a reader transfers between datasets."""

import shutil
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import safe_open
from tokenizers import Tokenizer, models, normalizers

from vqarc.config.params import NO_FILE, WordParams
from vqarc.errors import UserError
from vqarc.io import hub, store
from vqarc.io.files import hash_file, hash_value, read_json, write_json

_TABLE, _VOCABULARY, _MODEL = "vectors.safetensors", "vocabulary.json", "source.json"
_TABLE_NAMES = ("word_embeddings.weight", "wte.weight", "embed_tokens.weight", "shared.weight")
_UNKNOWN = "[UNK]"


class WordVectors:
    """A folder that `write_vectors` made. A word's vector is the mean of its pieces' rows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def sha256(self) -> str:
        return hash_value([hash_file(self.folder / name) for name in (_TABLE, _VOCABULARY)])

    @cached_property
    def table(self) -> np.ndarray:
        return safetensors.numpy.load_file(self.folder / _TABLE)["vectors"].astype(np.float32)

    @cached_property
    def _vocabulary(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / _VOCABULARY))

    @cached_property
    def model(self) -> dict[str, Any]:
        """The name and configuration of the model whose table this is; empty for a file."""
        return read_json(self.folder / _MODEL) if (self.folder / _MODEL).exists() else {}

    def rows(self, words: Sequence[str]) -> list[list[int]]:
        return [
            self._vocabulary.encode(word.lower(), add_special_tokens=False).ids for word in words
        ]


def write_vectors(folder: Path, params: WordParams) -> None:
    if params.file == NO_FILE:
        model = hub.find(params.model)
        vocabulary = _vocabulary_of(model)
        stored = store.remember(["word vectors", model.sha256], lambda: _packed(_table_of(model)))
        config = model.folder / "config.json"
        about = {"name": params.model, "sha256": model.sha256}
        write_json(folder / _MODEL, about | {"config": config.exists() and read_json(config)})
    else:
        vocabulary, table = _from_file(Path(params.file))
        stored = _packed(table)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _TABLE).write_bytes(stored)
    vocabulary.save(str(folder / _VOCABULARY), pretty=False)


def temporary_vectors(params: WordParams) -> WordVectors:
    """Their folder is deleted with them."""
    vectors = WordVectors(Path(mkdtemp(prefix="vqarc-")))
    weakref.finalize(vectors, shutil.rmtree, vectors.folder, ignore_errors=True)
    write_vectors(vectors.folder, params)
    return vectors


def _packed(table: np.ndarray) -> bytes:
    table = table - table.mean(axis=0)
    return safetensors.numpy.save({"vectors": (table / (table.std() or 1)).astype(np.float16)})


def _vocabulary_of(model: hub.Pretrained) -> Tokenizer:
    if not (file := model.folder / "tokenizer.json").exists():
        raise UserError(f"the model {model.name} has no tokenizer.json")
    vocabulary = Tokenizer.from_file(str(file))
    vocabulary.no_padding()
    return vocabulary


def _table_of(model: hub.Pretrained) -> np.ndarray:
    for file in sorted(model.folder.glob("*.safetensors")):
        with safe_open(file, "pt") as weights:
            for key in weights.keys():  # noqa: SIM118 (not a dict)
                if key.endswith(_TABLE_NAMES):
                    return weights.get_tensor(key).float().numpy()
    raise UserError(f"the model {model.name} has no table of word vectors")


def _from_file(path: Path) -> tuple[Tokenizer, np.ndarray]:
    """Letter case is dropped; these files list the commoner spelling first, and that one wins."""
    vectors: dict[str, np.ndarray] = {}
    for word, vector in _binary_entries(path) if path.suffix == ".bin" else _text_entries(path):
        vectors.setdefault(word.lower(), vector)
    if not vectors or not np.isfinite(table := np.stack(list(vectors.values()))).all():
        raise UserError(f"{path} has no word vectors, or some that are not finite")
    numbers = {word: number for number, word in enumerate([*vectors, _UNKNOWN])}
    vocabulary = Tokenizer(models.WordLevel(numbers, _UNKNOWN))
    vocabulary.normalizer = normalizers.Lowercase()
    return vocabulary, np.vstack([table, table.mean(axis=0)])


def _text_entries(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """GloVe's format, and word2vec's, which has a first line of two counts."""
    width = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            cells = line.split()
            if not cells or (not width and len(cells) == 2):
                continue
            width = width or len(cells) - 1
            try:  # a few of GloVe's words contain spaces, so count from the end
                vector = np.array(cells[1:][-width:], dtype=np.float32).reshape(width or -2)
            except ValueError:
                raise UserError(f"{path}, line {number}: not a word and {width} numbers") from None
            yield b" ".join(cells[:-width]).decode("utf-8-sig", "replace"), vector


def _binary_entries(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    content = path.read_bytes()
    try:
        position = content.index(b"\n") + 1
        count, width = map(int, content[:position].split())
        for _ in range(count):
            space = content.index(b" ", position)
            word = content[position:space].strip().decode("utf-8", "replace")
            yield word, np.frombuffer(content, "<f4", width, space + 1)
            position = space + 1 + 4 * width
    except ValueError:
        raise UserError(f"{path} is not a whole word2vec file") from None

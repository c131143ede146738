"""Texts as unit vectors, so that "couch" finds "sofa"."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from vqarc.console import track
from vqarc.hardware import devices
from vqarc.hardware.layers import use_fast_layers
from vqarc.io import hub, store
from vqarc.io.runner import Runner

_STORED_TOGETHER, _RUN_TOGETHER, _MOST_PIECES = 8192, 256, 64


class SentenceEncoder:
    def __init__(self, model: str) -> None:
        self.name = model
        self._runner = Runner(hub.find(model), "auto")
        self.provenance = self._runner.provenance

    def encode(self, texts: Sequence[str], keep: bool = True) -> np.ndarray:
        """(texts, width). Long lists, such as a knowledge base's, are kept in the store."""
        starts = range(0, len(texts), _STORED_TOGETHER)
        parts = []
        for start in track(starts, "Encoding") if len(starts) > 1 else starts:
            part = list(texts[start : start + _STORED_TOGETHER])
            key = ["sentence vectors", self.provenance, _MOST_PIECES, part]
            compute = partial(self._run, part)
            raw = store.remember(key, compute) if keep and len(part) > _RUN_TOGETHER else compute()
            parts.append(np.frombuffer(raw, np.float16).reshape(len(part), -1))
        return np.concatenate(parts, dtype=np.float32)

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        model = self._runner.load(AutoModel)
        use_fast_layers(model)
        return model

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self._runner.weights.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_PIECES)
        return tokenizer

    @torch.inference_mode()
    def _run(self, texts: list[str]) -> bytes:
        pieces = [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
        lengths = np.array(list(map(len, pieces)))
        vectors = torch.zeros(len(texts), self._model.config.hidden_size)
        for length in np.unique(lengths):  # texts of one length need no padding
            for rows in torch.from_numpy(np.flatnonzero(lengths == length)).split(_RUN_TOGETHER):
                batch = torch.tensor([pieces[row] for row in rows], device=devices.device())
                vectors[rows] = self._model(batch).last_hidden_state.float().mean(1).cpu()
        return torch.nn.functional.normalize(vectors).half().numpy().tobytes()

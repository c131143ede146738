"""The `florence` source: Florence-2's dense region captions."""

from functools import cached_property
from typing import Any

import torch

from vqarc.config.params import DescribeParams
from vqarc.hardware import devices
from vqarc.io import hub, store
from vqarc.io.images import Picture
from vqarc.io.runner import Runner
from vqarc.records.sentence import Sentence

_TASK = "<DENSE_REGION_CAPTION>"
_DECODING = {"max_new_tokens": 512, "num_beams": 3, "do_sample": False}


class Florence:
    def __init__(self, params: DescribeParams) -> None:
        self._runner = Runner(hub.find(params.captioner_of("florence")), params.precision)
        self.provenance: dict[str, Any] = {"captioner": self._runner.provenance}

    def describe(self, picture: Picture) -> list[Sentence]:
        key = ["florence", self.provenance, picture.key, _TASK, _DECODING]
        text = store.remember_json(key, lambda: self._generate(picture))
        regions = self._processor.post_process_generation(text, task=_TASK, image_size=picture.size)
        return [
            Sentence(label.strip(), box=tuple(box))
            for label, box in zip(regions[_TASK]["labels"], regions[_TASK]["bboxes"], strict=True)
            if label.strip() and box[0] <= box[2] and box[1] <= box[3]
        ]

    @cached_property
    def _processor(self) -> Any:
        from transformers import Florence2Processor

        return Florence2Processor.from_pretrained(
            self._runner.weights.folder, backend="torchvision"
        )

    @cached_property
    def _model(self) -> Any:
        from transformers import Florence2ForConditionalGeneration

        return self._runner.load(Florence2ForConditionalGeneration)

    @torch.inference_mode()
    def _generate(self, picture: Picture) -> str:
        inputs = self._processor(text=_TASK, images=picture.preview, return_tensors="pt")
        tokens = self._model.generate(
            **inputs.to(devices.device(), self._runner.dtype), **_DECODING
        )
        return self._processor.decode(tokens[0], skip_special_tokens=False)

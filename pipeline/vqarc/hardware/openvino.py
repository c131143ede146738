"""Running torch modules with OpenVINO, whose int8 is faster than torch on a CPU."""

import inspect
import io
import logging
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout

import torch
from torch import Tensor, nn

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # or the import itself would call home
import openvino as ov

from vqarc.hardware import avx2

_HAS = torch.cpu.get_capabilities()
# With VNNI, OpenVINO's own layers compute in int8. A processor with AVX-512 may be held to AVX2.
_AVX2_ONLY = torch.backends.cpu.get_cpu_capability() == "AVX2" and (
    _HAS["avx512_f"] or not _HAS["avx_vnni"]
)
# All that shapes a compiled graph. Machines of several kinds may share one cache.
RECIPE = [ov.__version__, dict(_HAS), _AVX2_ONLY and inspect.getsource(avx2)]
_GROUP = 128  # so many of a layer's inputs share a scale


def convert(
    module: nn.Module, examples: tuple[Tensor, ...], free_axes: Sequence[Sequence[int]]
) -> bytes:
    """The graph with int8 weights, compiled for this processor, which halves the time to load."""
    import nncf

    nncf.set_log_level(logging.ERROR)
    free = tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in free_axes)
    program = torch.export.export(module, examples, dynamic_shapes=free)
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        model = ov.convert_model(program)
        if _AVX2_ONLY:
            avx2.rewrite(model, examples, free_axes)
        model = nncf.compress_weights(model, mode=nncf.CompressWeightsMode.INT8_SYM)
    return ov.Core().compile_model(model, "CPU", _settings()).export_model().getvalue()


def _settings() -> dict[str, object]:
    return {
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        "ENABLE_CPU_PINNING": False,  # other processes would be pinned to the same cores
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": _GROUP,
    }


def load(converted: bytes) -> Callable[..., tuple[Tensor, ...]]:
    model = ov.Core().import_model(converted, "CPU", _settings())

    def run(*inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = model([tensor.contiguous().numpy() for tensor in inputs], share_inputs=True)
        return tuple(map(torch.from_numpy, outputs.to_tuple()))

    def run_by_rows(batch: Tensor) -> tuple[Tensor, ...]:
        return tuple(map(torch.cat, zip(*map(run, batch.split(1)), strict=True)))

    return run_by_rows if model.input(0).get_partial_shape().is_static else run

"""From the record of how contexts were made, to the params that make new ones alike."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from vqarc.config.params import ContextParams, DescribeParams, FocusParams
from vqarc.config.section import Section

_PIXEL_SOURCES = ("dense", "objects", "text", "florence")
_DESCRIBE_KEYS = ("source", "profile", "captions_only", "detector", "captioner", "precision")


def context_params(made_by: Mapping[str, Any], given: ContextParams | None = None) -> ContextParams:
    """Steps that looked at pictures keep their `given` params, which older model folders lack.

    Imported sentences lead to the models that wrote them or, from elsewhere, to `dense`. A
    served captioner gives way to the default one: only its user may say where pictures are sent.
    """
    written = made_by["describe"]
    sources = [name for name in _PIXEL_SOURCES if _find(written, name)]
    describe = {"source": "+".join(sources) or "dense"}
    if sources:
        describe["profile"] = _find(written, "profile") or "fast"
        models = {role: _find(written, role) for role in ("detector", "captioner")}
        describe |= {role: model["model"] for role, model in models.items() if _is_local(model)}
    heard = next((s for s in ("witnesses", "matcher") if _find(made_by["focus"], s)), "captioner")
    focus = {"source": heard if made_by["focus"] else "none"}
    if _is_local(captioner := _find(made_by["focus"], "captioner")):
        focus["captioner"] = captioner["model"]
    if given:
        looked = set(given.describe.sources) <= set(_PIXEL_SOURCES)
        looked &= not _find(written, "served")
        describe |= _shareable(given.describe, _DESCRIBE_KEYS if looked else ["captions_only"])
        if given.focus.source == heard and _is_local(captioner):
            focus |= _shareable(given.focus, ["captioner", "precision"])
    return ContextParams(
        describe=DescribeParams.model_validate(describe),
        focus=FocusParams.model_validate(focus),
        retrieve=made_by["retrieve"],
        select=made_by["select"],
    )


def _is_local(model: Mapping[str, Any] | None) -> bool:
    return model is not None and not model.get("served")


def _shareable(section: Section, keys: Iterable[str]) -> dict[str, Any]:
    """A folder's full path would leak into a model that gets shared."""
    values = {key: getattr(section, key) for key in keys}
    return {key: value for key, value in values.items() if not Path(str(value)).is_absolute()}


def _find(made_by: Mapping[str, Any], key: str) -> Any:
    """Imported files nest the record of what made them."""
    if key in made_by:
        return made_by[key]
    nested = (_find(value, key) for value in made_by.values() if isinstance(value, dict))
    return next((value for value in nested if value), None)

"""Turning a name in params.yaml into code: one of ours, or a user's `module:Class`."""

import pkgutil
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from vqarc.errors import UserError


def check_name(name: str, built_in: Collection[str]) -> str:
    if name not in built_in and ":" not in name:
        raise ValueError(f"{name!r} is none of {', '.join(built_in)}, nor a module:Class")
    return name


def extend_path() -> None:
    """A user's module may lie in plugins/ or the working folder."""
    folders = [str(Path("plugins").resolve()), str(Path.cwd())]
    sys.path += [folder for folder in folders if folder not in sys.path]


def resolve(name: str, built_in: Mapping[str, str]) -> Any:
    """Import what a name stands for."""
    if name in built_in:
        return pkgutil.resolve_name(built_in[name])
    extend_path()
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        advice = "; `vqarc upgrade` renews its imports" if "vqarc.core" in str(error) else ""
        raise UserError(f"cannot load {name}: {error}{advice}") from error

"""Compile the solvers' inner loops with numba, once for each version of their source."""

import logging
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_path

from reference.solvers.rolled_loops import RolledLoops

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> str:
    # numba notices a change in a function's own file, but not in the files of the functions that it calls.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return str(Path(numba.config.CACHE_DIR or user_cache_path("lsuob")) / sha256(sources).hexdigest()[:16])


_CACHE_FOLDER = _cache_folder()
_OPTIONS = {"error_model": "numpy", "pipeline_class": RolledLoops}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_IN_PLACE = {**_INNER, "_nrt": False, "fastmath": {"contract"}}


def compiled(function: Function) -> Function:
    """Compile an entry point on its first call, and keep the result on disk."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        return cast(Function, numba.njit(function, cache=True, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = users_folder


def inner(function: Function) -> Function:
    """Compile a function that only compiled functions call."""
    return cast(Function, numba.njit(function, **_INNER))


def also_compiled(function: Function) -> Function:
    """Leave a function as it is for Python, and let compiled functions call it too."""
    return cast(Function, register_jitable(function))


def in_place(function: Function) -> Function:
    """As `inner`, for a function that allocates nothing and so need not count references to its arrays."""
    return cast(Function, numba.njit(function, forceinline=False, **_IN_PLACE))


def inlined(function: Function) -> Function:
    """As `in_place`, for a function so brief that handing it its arrays would take as long as running it."""
    return cast(Function, numba.njit(function, forceinline=True, **_IN_PLACE))


class _Announcement(event.Listener):  # type: ignore[misc]
    """Says, once, why the first call after an installation is slow."""

    made = False

    def on_start(self, compilation: Any) -> None:
        if not self.made and compilation.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.made = True
            logging.getLogger(__package__).info("Compiling the solvers. This happens once, and takes under a minute.")

    def on_end(self, compilation: Any) -> None:
        """Nothing to say."""


event.register("numba:compile", _Announcement())

"""The arguments and options that several commands take."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from reference.errors import InvalidInput

if TYPE_CHECKING:
    from checks.protocol.instance_file import InstanceDraft

    from reference.instances.instance import Instance

Choice = TypeVar("Choice")

InstanceArgument = Annotated[
    str, typer.Argument(metavar="INSTANCE", help="A .json or .npz file, or a built-in instance such as tiny.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="The same seed gives the same result.")]


def choose(option: str, name: str, choices: Mapping[str, Choice]) -> Choice:
    """Look up the value of an option whose choices take too long to import for `--help`."""
    if name not in choices:
        raise InvalidInput(f"{option} must be one of {', '.join(choices)}, not {name!r}")
    return choices[name]


def load_draft(name: str) -> "InstanceDraft":
    """INSTANCE as it is written, valid or not. A built-in name comes before a file, which ./NAME still reaches."""
    from checks.protocol.instance_file import InstanceDraft, read_draft

    from reference.instances.built_in import BUILT_IN

    if name in BUILT_IN:
        return InstanceDraft.of(BUILT_IN[name]())
    if not Path(name).exists():
        raise InvalidInput(f"{name} is neither a file nor a built-in instance ({', '.join(BUILT_IN)})")
    return read_draft(Path(name))


def load_instance(name: str) -> "Instance":
    """INSTANCE, which must be valid."""
    from checks.protocol.json_text import naming

    draft = load_draft(name)
    with naming(name):
        return draft.instance()

"""`lsuob import`."""

from pathlib import Path
from typing import Annotated

import typer

from lsuob.options import JsonOption
from lsuob.output import print_json, say


def import_environment(
    environment: Annotated[str, typer.Argument(metavar="ENVIRONMENT", help="An id such as FrozenLake8x8-v1.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The instance to write: .json or .npz.")],
    horizon: Annotated[int, typer.Option(min=1, metavar="H", help="How many actions an episode has.")],
    as_json: JsonOption = False,
) -> None:
    """Turn one of Gymnasium's toy-text environments into an instance file."""
    from checks.protocol.instance_file import write_instance
    from checks.protocol.output_files import require_outputs
    from reference.instances.importers.toy_text import from_gymnasium

    require_outputs([file])
    instance = from_gymnasium(environment, horizon)
    write_instance(instance, file)
    shape, dimension = instance.mdp.shape, instance.mdp.dimension
    if as_json:
        print_json({"file": file, "layers": shape.layers, "A": shape.actions, "d": dimension})
    else:
        say(f"Wrote {file}: H = {shape.horizon}, S = {shape.states:,}, A = {shape.actions}, d = {dimension:,}")

"""`lsuob vectors`: write the test vectors and their JSON Schemas."""

from pathlib import Path
from typing import Annotated

import typer

from lsuob.options import JsonOption
from lsuob.output import print_json, progress, say


def vectors(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it does not exist.")],
    regenerate: Annotated[
        bool, typer.Option("--regenerate", help="Draw and solve every vector again, and do not copy the stored ones.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Write the test vectors, as one file of JSON Lines for each op, and their JSON Schemas."""
    from checks.conformance.vectors import schema_files, stored_vectors, vector_files, write_files
    from checks.protocol.ops import OPS

    if regenerate:
        from checks.conformance.generation import generate_vectors, stored_orders

        with progress("vectors", len(list(stored_orders()))) as advance:
            cases = generate_vectors(advance)
    else:
        cases = [case for op in OPS for case in stored_vectors(op)]
    contents = vector_files(cases) | schema_files()
    write_files(folder, contents)
    certified = sum(case.certified is not None for case in cases)
    if as_json:
        print_json({"folder": folder, "vectors": len(cases), "certified": certified, "files": list(contents)})
    else:
        say(f"wrote {len(cases)} vectors, {certified} of them with a certified answer, and their schemas to {folder}")

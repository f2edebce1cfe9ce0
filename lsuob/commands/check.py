"""`lsuob check` and `lsuob convert`: the commands on an instance alone."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lsuob.options import InstanceArgument, JsonOption, instance_path, load_draft, load_instance
from lsuob.output import CHECK_FAILED, print_json, say

if TYPE_CHECKING:
    from checks.protocol.instance_draft import InstanceDraft


def check(instance: InstanceArgument, as_json: JsonOption = False) -> None:
    """Is this a layered, B-bounded linear mixture MDP? Lists every violation."""
    from checks.protocol.json_text import naming

    draft = load_draft(instance)
    with naming(instance):
        report = _report(draft)
    if as_json:
        print_json(report)
    else:
        _print(instance, report)
    if not report["valid"]:
        raise typer.Exit(CHECK_FAILED)


def convert(
    instance: InstanceArgument,
    output: Annotated[Path, typer.Argument(metavar="FILE", help="The .json or .npz file to write.")],
    as_json: JsonOption = False,
) -> None:
    """Save an instance as a .json or an .npz file."""
    from checks.protocol.instance_file import write_instance
    from checks.protocol.output_files import require_outputs

    require_outputs([output], [instance_path(instance)])
    write_instance(load_instance(instance), output)
    if as_json:
        print_json({"file": output})
    else:
        say(f"Wrote {output}")


def _report(draft: "InstanceDraft") -> dict[str, Any]:
    violations, shape = draft.violations(), draft.shape
    return {
        "valid": not violations,
        "layers": shape.layers,
        "H": shape.horizon,
        "S": shape.states,
        "A": shape.actions,
        "d": len(draft.theta[0]),
        "B": draft.norm_bound,
        "losses": len(draft.losses),
        "rounding_repaired": not violations and draft.instance().mdp.features is not draft.features,
        "violations": violations,
        "advice": draft.advice(),
    }


def _print(name: str, report: dict[str, Any]) -> None:
    count = len(report["violations"])
    verdict = f"{count:,} violation{'s' * (count > 1)}" if count else "a layered, B-bounded linear mixture MDP"
    say(f"{name}: {verdict}")
    say("layers {layers}, H = {H}, S = {S}, A = {A}, d = {d}, B = {B:.6g}, own losses: {losses:,}".format(**report))
    if report["rounding_repaired"]:
        say("Its numbers are rounded, as by float32. Commands undo that when they read it.")
    for violation in report["violations"]:
        say(f"  {violation}")
    for advice in report["advice"]:
        say(advice)

"""The arguments and options that several commands take."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from reference.errors import InvalidInput

if TYPE_CHECKING:
    from checks.protocol.instance_draft import InstanceDraft
    from reference.instances.instance import Instance
    from reference.linear_mixture import LinearMixtureMDP
    from reference.parameters import Parameters

Choice = TypeVar("Choice")

InstanceArgument = Annotated[
    str, typer.Argument(metavar="INSTANCE", help="A .json or .npz file, or a built-in instance such as tiny.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="The same seed gives the same result.")]

EpisodesOption = Annotated[int, typer.Option("--episodes", min=1, max=10**12, metavar="K", help="How many episodes.")]
SetOption = Annotated[
    str, typer.Option("--set", metavar="NAME", help="How Eq. (3) is read: rectangular, interval or shared.")
]
AdversaryOption = Annotated[
    str,
    typer.Option("--adversary", metavar="NAME", help="own (the instance's losses), fixed, iid, switching or adaptive."),
]
LossesOption = Annotated[
    Path | None, typer.Option("--losses", metavar="FILE", help="A loss file, in place of the instance's own losses.")
]
EtaOption = Annotated[float | None, typer.Option("--eta", metavar="X", help="η.  [default: Theorem 1's]")]
GammaOption = Annotated[float | None, typer.Option("--gamma", metavar="X", help="γ.  [default: Theorem 1's]")]
RidgeOption = Annotated[float | None, typer.Option("--ridge", metavar="X", help="λ.  [default: 1]")]
DeltaOption = Annotated[float | None, typer.Option("--delta", metavar="X", help="δ.  [default: 0.1]")]

JobsOption = Annotated[int | None, typer.Option(min=1, metavar="N", help="Processes.  [default: one for each core]")]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
LearnersOption = Annotated[
    list[str] | None,
    typer.Option(
        "--learner",
        metavar="NAME",
        help="lsuob-reps, sharper-radius, full-vector, uob-reps, o-reps or uniform. Repeat it.  [default: all]",
    ),
]
RunsOption = Annotated[
    int, typer.Option(min=1, max=10**5, metavar="N", help="Runs of each learner, with the seeds from --seed upwards.")
]

StrictOption = Annotated[bool, typer.Option("--strict", help="Ask for 1e-7, relative, in every entry.")]
ToleranceOption = Annotated[
    float | None, typer.Option("--tolerance", metavar="X", help="Allow at least this error in every entry.")
]
Float32Option = Annotated[bool, typer.Option("--float32", help="Allow for an implementation in single precision.")]


def choose(option: str, name: str, choices: Mapping[str, Choice]) -> Choice:
    """Look up the value of an option whose choices take too long to import for `--help`."""
    if name not in choices:
        raise InvalidInput(f"{option} must be one of {', '.join(choices)}, not {name!r}")
    return choices[name]


def choose_parameters(
    mdp: "LinearMixtureMDP",
    episodes: int,
    eta: float | None,
    gamma: float | None,
    ridge: float | None,
    delta: float | None,
) -> "Parameters":
    """Theorem 1's parameters, but for those that are given."""
    from reference.parameters import DEFAULT_DELTA, theorem1_parameters

    usual = theorem1_parameters(mdp.shape, episodes, mdp.norm_bound, delta=DEFAULT_DELTA if delta is None else delta)
    given = {"eta": eta, "gamma": gamma, "ridge": ridge}
    return replace(usual, **{name: value for name, value in given.items() if value is not None})


def load_draft(name: str) -> "InstanceDraft":
    """INSTANCE as it is written, valid or not. A built-in name comes before a file, which ./NAME still reaches."""
    from checks.protocol.instance_draft import InstanceDraft
    from checks.protocol.instance_file import read_draft
    from reference.instances.built_in import BUILT_IN

    if name in BUILT_IN:
        return InstanceDraft.of(BUILT_IN[name]())
    if not Path(name).exists():
        raise InvalidInput(f"{name} is neither a file nor a built-in instance ({', '.join(BUILT_IN)})")
    return read_draft(Path(name))


def instance_path(name: str) -> Path | None:
    """The file that INSTANCE names, which no output may overwrite."""
    from reference.instances.built_in import BUILT_IN

    return None if name in BUILT_IN else Path(name)


def load_instance(name: str, losses: Path | None = None) -> "Instance":
    """INSTANCE, which must be valid, with the losses of a loss file if one is given."""
    from checks.protocol.instance_file import with_losses
    from checks.protocol.json_text import naming

    draft = load_draft(name)
    with naming(name):
        instance = draft.instance()
    return instance if losses is None else with_losses(instance, losses)

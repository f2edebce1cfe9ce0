"""`lsuob run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from checks.protocol.error_kinds import error_record
from lsuob.options import (
    AdversaryOption,
    DeltaOption,
    EpisodesOption,
    EtaOption,
    GammaOption,
    InstanceArgument,
    JsonOption,
    LossesOption,
    RidgeOption,
    SeedOption,
    SetOption,
    choose,
    choose_parameters,
    instance_path,
    load_instance,
)
from lsuob.output import CHECK_FAILED, INTERRUPTED, note, print_json, print_table, printable, say
from reference.errors import InvalidInput

if TYPE_CHECKING:
    from lsuob.recording import Recording


def run(
    instance: InstanceArgument,
    episodes: EpisodesOption,
    seed: SeedOption = 0,
    set_name: SetOption = "rectangular",
    adversary: AdversaryOption = "own",
    losses: LossesOption = None,
    eta: EtaOption = None,
    gamma: GammaOption = None,
    ridge: RidgeOption = None,
    delta: DeltaOption = None,
    trace: Annotated[Path | None, typer.Option(metavar="FILE", help="Record the run, for `lsuob audit`.")] = None,
    full_trace: Annotated[bool, typer.Option("--full-trace", help="Record the policies and ellipsoids too.")] = False,
    explain: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Print every value of episode K, line by line.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Plot the regret: .png, .svg or .pdf.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run Algorithm 1, and print its exact regret beside uniform play's."""
    from checks.protocol.output_files import require_outputs
    from checks.protocol.trace import TraceHeader
    from lsuob.explanation import explanation
    from lsuob.recording import Recording
    from proofs_numeric.experiments.regret_plots import plot_format
    from reference.instances.adversaries import ADVERSARIES, seeded_run
    from reference.readings import READINGS

    if explain is not None and explain > episodes:
        raise InvalidInput(f"--explain must be an episode from 1 to {episodes}, not {explain}")
    if full_trace and trace is None:
        raise InvalidInput("--full-trace needs --trace FILE")
    if plot is not None:
        plot_format(plot)
    choose("--set", set_name, READINGS)
    require_outputs([trace, plot], [instance_path(instance), losses])

    problem = load_instance(instance, losses)
    mdp = problem.mdp
    header = TraceHeader(mdp.features, set_name, choose_parameters(mdp, episodes, eta, gamma, ridge, delta))
    opponent = choose("--adversary", adversary, ADVERSARIES)
    recording = Recording(header, mdp.kernel, episodes, keep=explain)
    recording.follow(seeded_run(problem, header.learner(), opponent, episodes, seed), trace, full_trace)

    report = (
        {"instance": printable(instance), "seed": seed, "adversary": adversary} | _results(recording) | {"trace": trace}
    )
    if recording.kept is not None:
        report["explain"] = explanation(recording.kept, header, problem.state_names)
    if plot is not None:
        _plot(recording, f"{printable(Path(instance).name)}: {set_name} set, {adversary} losses", plot)
    if as_json:
        print_json(report)
    else:
        _print(report)
    if recording.episodes < episodes:
        note(
            f"lsuob: stopped in episode {recording.episodes + 1:,} of {episodes:,}: {recording.error or 'interrupted'}"
        )
        raise typer.Exit(CHECK_FAILED if recording.error else INTERRUPTED)


def _results(recording: "Recording") -> dict[str, Any]:
    settings = {name: value for name, value in recording.header.fields().items() if name != "features"}
    regret, uniform_regret = recording.regrets[recording.episodes]
    return {
        **settings,
        "episodes": recording.episodes,
        "complete": recording.episodes == recording.planned,
        "regret": regret,
        "uniform_regret": uniform_regret,
        "expected_loss": float(recording.ledger.incurred),
    } | ({"error": error_record(recording.error)} if recording.error else {})


def _plot(recording: "Recording", title: str, path: Path) -> None:
    import numpy as np

    from checks.protocol.output_files import atomic_output
    from proofs_numeric.experiments.regret_curves import Curve
    from proofs_numeric.experiments.regret_plots import plot_bytes, plot_format

    columns = zip(("LSUOB-REPS", "uniform play"), np.array(list(recording.regrets.values())).T, strict=True)
    curves = [Curve(name, list(recording.regrets), regrets[None]) for name, regrets in columns]
    with atomic_output(path) as file:
        file.write(plot_bytes(curves, title, plot_format(path)))


def _print(report: dict[str, Any]) -> None:
    from lsuob.explanation import print_explanation

    if "explain" in report:
        print_explanation(report["explain"])
    say("{instance}: {episodes:,} episodes, {set} set, {adversary} losses, seed {seed}".format(**report))
    say("η = {eta:.4g}, γ = {gamma:.4g}, λ = {ridge:.4g}, δ = {delta:.4g}, B = {B:.4g}\n".format(**report))
    regrets = {"LSUOB-REPS": report["regret"], "uniform play": report["uniform_regret"]}
    rows = [(name, f"{regret:,.3f}", f"{regret / report['episodes']:.4f}") for name, regret in regrets.items()]
    print_table(("learner", "exact regret", "per episode"), rows, numeric=("exact regret", "per episode"))
    if report["trace"] is not None:
        say(f"\nThe trace is in {report['trace']}")

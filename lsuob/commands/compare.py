"""`lsuob compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lsuob.options import (
    AdversaryOption,
    DeltaOption,
    EpisodesOption,
    EtaOption,
    GammaOption,
    InstanceArgument,
    JobsOption,
    JsonOption,
    LearnersOption,
    LossesOption,
    RidgeOption,
    RunsOption,
    SchedulerOption,
    SeedOption,
    SetOption,
    choose,
    choose_parameters,
    instance_path,
    load_instance,
)
from lsuob.output import print_json, print_table, progress, say

if TYPE_CHECKING:
    from proofs_numeric.experiments.regret_curves import Curve


def compare(
    instance: InstanceArgument,
    episodes: EpisodesOption = 1000,
    learners: LearnersOption = None,
    runs: RunsOption = 5,
    seed: SeedOption = 0,
    set_name: SetOption = "rectangular",
    adversary: AdversaryOption = "own",
    losses: LossesOption = None,
    eta: EtaOption = None,
    gamma: GammaOption = None,
    ridge: RidgeOption = None,
    delta: DeltaOption = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every run's regret over time.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Plot the regret: .png, .svg or .pdf.")] = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the exact regret of several learners, over several seeds."""
    from checks.protocol.output_files import atomic_output, require_outputs
    from proofs_numeric.chain.run import Setting
    from proofs_numeric.experiments.comparison import compare_learners
    from proofs_numeric.experiments.regret_plots import csv_bytes, plot_bytes, plot_format
    from proofs_numeric.parallel import workers
    from reference.algorithm import Parts
    from reference.instances.adversaries import ADVERSARIES
    from reference.readings import READINGS
    from reference.variants.baselines import LEARNERS

    chosen = {name: choose("--learner", name, LEARNERS) for name in learners or LEARNERS}
    parts = Parts(transition_set=choose("--set", set_name, READINGS))
    if plot is not None:
        plot_format(plot)
    require_outputs([csv, plot], [instance_path(instance), losses])
    problem = load_instance(instance, losses)
    parameters = choose_parameters(problem.mdp, episodes, eta, gamma, ridge, delta)
    setting = Setting(problem, parameters, episodes, choose("--adversary", adversary, ADVERSARIES), parts)

    with workers(jobs, scheduler) as pool, progress("runs", len(chosen) * runs) as advance:
        curves = compare_learners(setting, chosen, range(seed, seed + runs), pool, advance)

    report = {"instance": instance, "episodes": episodes, "runs": runs, "seed": seed, "set": set_name}
    report |= {"adversary": adversary, "parameters": parameters} | _results(curves)
    if csv is not None:
        with atomic_output(csv) as file:
            file.write(csv_bytes(curves))
    if plot is not None:
        with atomic_output(plot) as file:
            title = f"{Path(instance).name}: {set_name} set, {adversary} losses"
            file.write(plot_bytes(curves, title, plot_format(plot)))
    if as_json:
        print_json(report)
    else:
        _print(report)


def _results(curves: "list[Curve]") -> dict[str, Any]:
    from proofs_numeric.experiments.comparison import final_difference, final_regret
    from proofs_numeric.experiments.regret_curves import CONFIDENCE

    learners = [
        {
            "name": curve.name,
            "regret": final_regret(curve),
            "difference": None if curve is curves[0] else final_difference(curve, curves[0]),
            "regrets": curve.regrets[:, -1].tolist(),
        }
        for curve in curves
    ]
    return {"confidence": CONFIDENCE, "learners": learners}


def _print(report: dict[str, Any]) -> None:
    say("{instance}: {episodes:,} episodes, {set} set, {adversary} losses".format(**report))
    means = "means of {runs} runs from seed {seed}, with {confidence:.0%} confidence intervals\n"
    say((means if report["runs"] > 1 else "one run, with seed {seed}\n").format(**report))
    header = ("learner", "exact regret", f"minus {report['learners'][0]['name']}")
    rows = [(row["name"], str(row["regret"]), str(row["difference"] or "")) for row in report["learners"]]
    print_table(header, rows, numeric=header[1:])

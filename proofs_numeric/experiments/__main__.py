"""`python -m proofs_numeric.experiments NAME`: the measurements of docs/bounds.md."""

import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from checks.protocol.instance_file import write_instance
from checks.protocol.output_files import atomic_output, require_outputs
from proofs_numeric.chain.links import LINKS, Link
from proofs_numeric.chain.search import search
from proofs_numeric.experiments.difference_growth import difference_growth
from proofs_numeric.experiments.power_law import Sweep
from proofs_numeric.experiments.regret_curves import CONFIDENCE
from proofs_numeric.experiments.regret_growth import best_multiple, rate_sweep, regret_growth
from proofs_numeric.experiments.regret_plots import plot_format, rendered
from proofs_numeric.outcome import Plot
from proofs_numeric.parallel import workers
from reference.errors import InvalidInput, LsuobError
from reference.instances.built_in import tiny


class AdversaryName(StrEnum):
    FIXED = "fixed"
    IID = "iid"
    SWITCHING = "switching"
    ADAPTIVE = "adaptive"


Seeds = Annotated[int, typer.Option(min=1, help="Runs at each size, under the seeds 0, 1, ...")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Worker processes. By default one for each core.")]
PlotFile = Annotated[Path | None, typer.Option(help="Also draw the result: a .png, .svg or .pdf file.")]

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.command()
def difference(
    episodes: Annotated[int, typer.Option(min=4, help="K in the sweeps of d, S and A.")] = 10_000,
    seeds: Seeds = 6,
    jobs: Jobs = None,
    plot: PlotFile = None,
) -> None:
    """The growth of Lemma 2's sum in K, d, S and A, on random mixtures under uniform play."""
    _require_plot(plot)
    with workers(jobs) as pool:
        sweeps = difference_growth(episodes, range(seeds), pool)
    _print_growth(sweeps)
    series = [sweep.series(unit=sweep.sizes[0]) for sweep in sweeps]
    _save(Plot("Growth of Lemma 2's sum", "size, as a multiple of the smallest", "Σ D", series, True, True), plot)


@app.command()
def regret(
    adversary: Annotated[list[AdversaryName] | None, typer.Option(help="By default fixed and adaptive.")] = None,
    episodes: Annotated[int, typer.Option(min=100, help="The largest K. The others are 1/10 and 1/100.")] = 100_000,
    seeds: Seeds = 3,
    jobs: Jobs = None,
    plot: PlotFile = None,
) -> None:
    """The growth of the regret in K, on `tiny`."""
    _require_plot(plot)
    names, lengths = adversary or [AdversaryName.FIXED, AdversaryName.ADAPTIVE], [episodes // n for n in (100, 10, 1)]
    with workers(jobs) as pool:
        sweeps = [regret_growth(tiny(), name.value, lengths, range(seeds), pool) for name in names]
    _print_growth(sweeps)
    _save(Plot("Growth of the regret on tiny", "K", "R(K)", [sweep.series() for sweep in sweeps], True, True), plot)


@app.command()
def rate(
    episodes: Annotated[int, typer.Option(min=1, help="K.")] = 1_000,
    seeds: Seeds = 4,
    jobs: Jobs = None,
    plot: PlotFile = None,
) -> None:
    """The regret and its bound on `tiny`, with η = γ at multiples of Theorem 1's value."""
    _require_plot(plot)
    with workers(jobs) as pool:
        sweeps = rate_sweep(tiny(), episodes, range(seeds), pool)
    for sweep in sweeps:
        _print_means(sweep)
    print(f"The bound is least at {best_multiple(tiny(), episodes):.2f} times the paper's η.")
    series = [sweep.series() for sweep in sweeps]
    _save(
        Plot(
            "What the paper's η optimises", "η = γ, as a multiple of the paper's", "over K episodes", series, True, True
        ),
        plot,
    )


@app.command("search")
def search_links(
    examples: Annotated[int, typer.Option(min=1, help="Runs for each link.")] = 300,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    output: Annotated[Path, typer.Option(help="A new file, for a counterexample.")] = Path("counterexample.json"),
) -> None:
    """Push each link of Lemma 2 and Theorem 1 towards equality, and save the first counterexample, shrunk."""
    require_outputs([output])
    if output.exists():
        raise InvalidInput(f"{output} exists already: name a new file with --output")
    if find_counterexample(LINKS.values(), examples, seed, output):
        raise typer.Exit(1)


def find_counterexample(links: Iterable[Link], examples: int, seed: int, output: Path) -> bool:
    for link in links:
        findings = search([link], examples, seed)
        worst = findings.comparisons[link.name]
        if findings.counterexample is not None:
            write_instance(findings.counterexample.setting.instance, output)
            print(f"Refuted: {worst.witness}. The instance and its losses are in {output}.")
            return True
        print(f"{link.name:28} largest left / right: {'none' if worst.ratio is None else f'{worst.ratio:.3f}'}")
    return False


def _print_growth(sweeps: Sequence[Sweep]) -> None:
    for sweep in sweeps:
        _print_means(sweep)
        if (exponent := sweep.exponent()) is None:
            print("  no exponent: a value is not positive")
        else:
            print(f"  exponent {exponent.mean:.3f}" + ("" if exponent.margin is None else f" ± {exponent.margin:.3f}"))


def _print_means(sweep: Sweep) -> None:
    seeds = len(sweep.values)
    print(sweep.name + (f" (mean of {seeds} seeds, {CONFIDENCE:.0%} interval)" if seeds > 1 else ""))
    for size, mean in zip(sweep.sizes, sweep.means(), strict=True):
        print(f"  {size:>9,}: {mean}")


def _require_plot(path: Path | None) -> None:
    if path is not None:
        plot_format(path)
        require_outputs([path])


def _save(plot: Plot, path: Path | None) -> None:
    if path is not None:
        with atomic_output(path) as file:
            file.write(rendered(plot, plot_format(path)))


if __name__ == "__main__":
    try:
        app()
    except (LsuobError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInput | OSError) else 1)

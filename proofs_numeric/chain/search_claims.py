"""The counterexample search as a claim of each family."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from proofs_numeric.chain.judging import CONVEX_SETS
from proofs_numeric.chain.links import LINKS, SOLVER_ACCURACY, Link
from proofs_numeric.claim import Claim, Control, Method, Origin
from proofs_numeric.context import Context
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.verdicts import Comparison, in_every_trial
from reference.algorithm import Parts

CONTROL_EXAMPLES = 500  # a cap: the search stops at its first violation


def search_claim(family: str, paper: str, wrong: str, parts: Parts, broken: str) -> Claim:
    """`parts` is a wrong learner, which the search must catch at the link `broken`."""
    links = [link for name, link in LINKS.items() if name.startswith(f"{family}.")]
    return Claim(
        id=f"{family}.search",
        title="No counterexample to a link turns up",
        paper=paper,
        statement="No small instance, loss sequence, $\\lambda$, $\\eta$, $\\gamma$ or narrowed radius breaks one of "
        f"the {len(links)} inequalities that are checked along runs, in a search that steers towards equality.",
        origin=Origin.RECONSTRUCTED,
        method=Method.RANDOMIZED,
        expected=Verdict.HOLDS,
        check=partial(check_by_search, links),
        controls=[Control(wrong, partial(check_wrong_parts, LINKS[broken], parts))],
        set=CONVEX_SETS,
        customisable=True,
        fixed_instance=True,
    )


def check_by_search(links: Sequence[Link], context: Context) -> Outcome:
    """The full profile gives each link a search of its own."""
    groups = context.pick([list(links)], [[link] for link in links])
    return _searched(groups, context.pick(60, 150), context.parts, context, shrink=True)


def check_wrong_parts(link: Link, parts: Parts, context: Context) -> Outcome:
    return _searched([[link]], CONTROL_EXAMPLES, parts, context, shrink=False)  # shrinking can take seconds


def _searched(groups: Sequence[Sequence[Link]], examples: int, parts: Parts, context: Context, shrink: bool) -> Outcome:
    from proofs_numeric.chain.search import search  # Hypothesis is slow to import

    comparisons: dict[str, Comparison] = {}
    for links in groups:
        comparisons |= search(links, examples, int(context.rng.integers(2**32)), parts, shrink).comparisons
    detail = f"Up to {examples * len(groups):,} short runs on instances that Hypothesis drew."
    figures = {f"closest to equality in {name}": c.ratio for name, c in comparisons.items() if c.ratio is not None}
    return replace(in_every_trial(comparisons.values(), detail, SOLVER_ACCURACY), figures=figures)

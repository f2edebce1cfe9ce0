"""Run both solvers on many stress cases, and judge them: all by their optimality conditions, some by the polisher."""

import argparse
from collections import Counter
from dataclasses import dataclass
from functools import partial

from checks.corner_cases import corner_case
from checks.stress_cases import stress_case
from checks.stress_errors import ALLOWED, condition_errors, refined_errors
from lsuob.output import print_table, progress, say
from proofs_numeric.parallel import workers
from reference.errors import LsuobError

FAMILIES = {"usual": stress_case, "wide": partial(stress_case, wide=True), "corners": corner_case}


@dataclass(frozen=True)
class Trial:
    seed: int
    kind: str = ""
    condition: float = 0.0
    errors: dict[str, float] | None = None
    raised: str = ""


def trial(seed: int, refine_below: int, family: str) -> Trial:
    try:
        case = FAMILIES[family](seed)
        errors = condition_errors(case)
    except LsuobError as error:
        return Trial(seed, raised=f"the solver: {error}")
    try:
        errors |= refined_errors(case) if seed < refine_below else {}
    except LsuobError as error:
        return Trial(seed, case.kind, case.condition, errors, f"the polisher: {error}")
    return Trial(seed, f"{case.kind}, {case.set_name}", case.condition, errors)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=100_000)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--refined", type=int, default=380, help="how many of them the polisher judges too")
    parser.add_argument("--family", choices=FAMILIES, default="usual")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    seeds, trials = range(options.first_seed, options.first_seed + options.cases), []
    with workers(options.jobs) as pool, progress("cases", len(seeds)) as advance:
        judge = partial(trial, refine_below=seeds.start + options.refined, family=options.family)
        for result in pool.map(judge, seeds):
            trials.append(result)
            advance(1)

    rows, wrong = [], 0
    for name, allowed in ALLOWED.items():
        judged = [(t.errors[name], t) for t in trials if t.errors and name in t.errors]
        if judged:
            error, worst = max(judged, key=lambda pair: pair[0])
            beyond = [t.seed for error, t in judged if not error <= allowed]
            wrong += len(beyond)
            case = f"{worst.seed}: {worst.kind}, cond(M) = {worst.condition:.0e}"
            rows.append([name, f"{len(judged):,}", f"{allowed:.0e}", f"{error:.1e}", case, str(beyond[:8] or "none")])
    print_table(["error", "cases", "allowed", "worst", "worst case", "seeds beyond"], rows)
    for message, count in Counter(t.raised for t in trials if t.raised).items():
        say(f"{count} raised in {message}; seeds {[t.seed for t in trials if t.raised == message][:20]}")
    return int(wrong > 0)


if __name__ == "__main__":
    raise SystemExit(main())

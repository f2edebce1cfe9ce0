"""How an episode's time and memory grow with H, the width of a layer, A and d."""

from threadpoolctl import threadpool_limits

from benchmarks.scenes import Scene, Size, in_a_fresh_process, peak_megabytes
from lsuob.output import print_table, progress

USUAL = {"H": 6, "width": 10, "A": 5, "d": 8}
FACTORS = (3, 10)
HUGE = {"H": 20, "width": 50, "A": 10, "d": 16}
SECONDS = 1.0


def measure(sizes: dict[str, int], set_name: str) -> tuple[float, float]:
    """Seconds an episode, early in a run, and the peak memory."""
    size = Size((1, *[sizes["width"]] * (sizes["H"] - 1), 1), sizes["A"], sizes["d"])
    scene = Scene(size, set_name, seed=2027)
    learner = scene.learner()
    with threadpool_limits(1):
        scene.seconds_per_episode(learner, 2)  # loads the compiled code, and leaves the set of all kernels behind
        episodes = 1 + int(SECONDS / scene.seconds_per_episode(learner, 1))
        return scene.seconds_per_episode(learner, episodes), peak_megabytes()


def main() -> None:
    grown = [USUAL | {axis: factor * size} for axis, size in USUAL.items() for factor in FACTORS]
    cases, rows = [USUAL, *grown, HUGE], []
    with progress("sizes", len(cases)) as advance:
        for sizes in cases:
            rows.append([str(size) for size in sizes.values()])
            for set_name in ("rectangular", "interval"):
                seconds, megabytes = in_a_fresh_process(measure, sizes, set_name)
                rows[-1] += [f"{1e3 * seconds:,.1f}", f"{megabytes:.0f}"]
            advance(1)
    header = [*USUAL, "rectangular, ms", "MB", "interval, ms", "MB"]
    print_table(header, rows, numeric=header)


if __name__ == "__main__":
    main()

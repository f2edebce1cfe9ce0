"""The wall time of each command, of each op of `serve` and of the certificates, on a small and a large input."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat
from typing import Any

import numpy as np

from benchmarks.scenes import PROBLEMS, Scene
from checks.certificates.floats import certify_float_mirror_step, certify_float_upper_occupancy
from checks.certificates.refined import certified_upper_occupancy, refined_mirror_step
from checks.protocol.instance_file import write_instance
from checks.protocol.json_text import json_line
from lsuob.output import print_table
from reference.instances.adversaries import own, seeded_run
from reference.parameters import DEFAULT_DELTA

LSUOB = str(Path(sys.executable).with_name("lsuob"))
SCENES = [Scene(PROBLEMS[name], seed=2027) for name in ("small", "large")]
EPISODES = 1000

Timed = Iterator[tuple[str, Callable[[], object]]]


def call(*arguments: object) -> None:
    subprocess.run([LSUOB, *map(str, arguments)], check=True, capture_output=True)


def commands(scene: Scene, folder: Path) -> Timed:
    instance, trace = folder / "instance.json", folder / "trace.jsonl"
    write_instance(scene.instance, instance)
    yield "check", partial(call, "check", instance)
    yield "run, 2 episodes", partial(call, "run", instance, "--episodes", 2)
    yield (
        f"run, {EPISODES:,} episodes, traced",
        partial(call, "run", instance, "--episodes", EPISODES, "--trace", trace),
    )
    yield "audit of that trace", partial(call, "audit", trace)


def requests(scene: Scene) -> dict[str, dict[str, Any]]:
    """One request for each op, from the fifth episode of a run."""
    mdp, header, (*_, last) = scene.instance.mdp, scene.header, seeded_run(scene.instance, scene.learner(), own, 5, 0)
    update, given, shape = last.update, scene.header.parameters, scene.instance.mdp.shape
    gram, rows = update.ellipsoids[1].gram, mdp.features[1][0, 0]
    sizes, played = {"layers": shape.layers, "A": shape.actions}, {"kernel": mdp.kernel, "policy": last.policy}
    program = {"features": mdp.features, "ellipsoids": update.ellipsoids, "set": scene.set_name}
    q = [np.exp(layer) for layer in update.after.log_q]
    return {
        "transition": {"features": mdp.features, "theta": mdp.theta},
        "occupancy": played,
        "induced_policy": {"q": q},
        "expected_loss": played | {"loss": last.loss},
        "regret": {"kernel": mdp.kernel, "policies": [last.policy] * 10, "losses": [last.loss] * 10},
        "imaginary_next_state": {"candidates": rows, "gram": gram},
        "regression": {"regressors": rows, "targets": rows[:, 0], "ridge": 1},
        "radius": {"gram": gram, "ridge": 1, "B": 1, "delta": DEFAULT_DELTA, "H": shape.horizon},
        "learning_rate": sizes | {"K": EPISODES, "delta": DEFAULT_DELTA},
        "upper_occupancy": program | {"policy": last.policy},
        "loss_estimate": sizes | vars(last.trajectory) | {"u": update.upper_bounds, "gamma": given.gamma},
        "mirror_step": program | {"q": q, "loss_estimate": update.loss_estimate, "eta": given.eta},
        "replay": header.fields() | {"episodes": [last.trajectory] * 10},
    }


def ops(scene: Scene) -> Timed:
    with subprocess.Popen([LSUOB, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(request: bytes) -> None:
            server.stdin.write(request)
            server.stdin.flush()
            if b'"output"' not in (reply := server.stdout.readline()):
                raise RuntimeError(reply)

        for op, given in requests(scene).items():
            yield f"serve: {op}", partial(ask, json_line({"id": 0, "op": op, "input": given}))


def certificates(scene: Scene) -> Timed:
    *_, last = seeded_run(scene.instance, scene.learner(), own, 5, 0)
    program = scene.header.features, last.update.ellipsoids, scene.set_name
    step = last.update.before.log_q, last.update.loss_estimate, scene.header.parameters.eta
    yield "float certificate of u", partial(certify_float_upper_occupancy, *program, last.policy)
    yield "float certificate of a step", partial(certify_float_mirror_step, *program, *step, last.update.projection)
    yield "refined u", partial(certified_upper_occupancy, *program, last.policy)
    yield "refined step", partial(refined_mirror_step, *program, *step)


def milliseconds(action: Callable[[], object], repeats: int) -> str:
    return f"{1e3 * min(repeat(action, number=1, repeat=repeats)):,.1f}"


def main() -> None:
    rows = {"--help": [milliseconds(partial(call, "--help"), 3), ""]}
    rows["conform -- lsuob serve"] = [milliseconds(partial(call, "conform", "--", LSUOB, "serve"), 1), ""]
    for scene in SCENES:
        with TemporaryDirectory() as folder:
            for timed, repeats in ((commands(scene, Path(folder)), 2), (ops(scene), 5), (certificates(scene), 1)):
                for name, action in timed:
                    rows.setdefault(name, []).append(milliseconds(action, repeats))
    header = ["call", "small, ms", "large, ms"]
    print_table(header, [[name, *times] for name, times in rows.items()], numeric=header[1:])


if __name__ == "__main__":
    main()

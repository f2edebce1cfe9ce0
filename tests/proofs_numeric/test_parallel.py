"""One job, two jobs and a real Dask cluster on loopback give the same results, also when a worker is killed."""

import os
import signal
import socket
from functools import partial

import dask
import numpy as np
import pytest
from distributed import LocalCluster
from threadpoolctl import threadpool_info

from proofs_numeric.context import Simulation
from proofs_numeric.outcome import Outcome, Verdict
from proofs_numeric.parallel import WorkersLost, workers
from proofs_numeric.registry import registered
from proofs_numeric.report.records import verification_record
from proofs_numeric.runner import verify
from reference.errors import InvalidInput
from tests.proofs_numeric.toy_claims import toy

REAL = {"definition1.valid", "lemma1.least_squares", "lemma1.full_vector"}  # the last reads a simulation


@pytest.fixture
def impatience():
    with dask.config.set({"distributed.comm.timeouts.connect": "2s"}):
        yield


def cluster_of(size):
    return LocalCluster(
        n_workers=size,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


def claims_with_a_fuse(fuse):
    """The run that removes the file `fuse` kills its own process."""

    def run(context, index):
        if index == 3 and fuse.exists():
            fuse.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return context.rng.random()

    def check(context):
        return Outcome(Verdict.HOLDS, str(context.runs(simulation)))

    simulation = Simulation("fuse", run, quick=8)
    return [*(claim for claim in registered() if claim.id in REAL), toy(check=check, uses=[simulation])]


def test_results_do_not_depend_on_the_workers(tmp_path):
    fuse = tmp_path / "fuse"
    claims = claims_with_a_fuse(fuse)
    alone = verification_record(verify(claims, seed=5, jobs=1))
    assert alone["passed"]
    assert len(alone["claims"]) == len(REAL) + 1
    assert verification_record(verify(claims, seed=5, jobs=2)) == alone

    fuse.touch()
    with cluster_of(2) as cluster:
        assert verification_record(verify(claims, seed=5, scheduler=cluster.scheduler_address)) == alone
    assert not fuse.exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_map_keeps_the_order_and_blas_on_one_thread(jobs):
    with workers(jobs) as pool:
        assert list(pool.map(partial(pow, 2), range(20))) == [2**n for n in range(20)]
        for libraries in pool.map(lambda _: (np.eye(2) @ np.eye(2), threadpool_info())[1], range(4)):
            assert {library["num_threads"] for library in libraries} == {1}


def test_a_dead_local_worker_is_reported():
    with workers(2) as pool, pytest.raises(WorkersLost):
        list(pool.map(os._exit, [1, 1]))


def test_a_scheduler_that_does_not_answer_is_named(impatience):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InvalidInput, match=address), workers(scheduler=address):
            pass


def test_a_scheduler_without_workers_is_named(impatience):
    with (
        cluster_of(0) as cluster,
        pytest.raises(InvalidInput, match="no worker"),
        workers(scheduler=cluster.scheduler_address),
    ):
        pass

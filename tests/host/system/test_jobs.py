import multiprocessing
import os
import sys
import time

import pytest
from distributed import LocalCluster

from art1.golden.errors import InputError, ToolError
from art1.golden.parameters import Rule
from art1.host.system.jobs import open_executor


@pytest.fixture(scope="module")
def scheduler():
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=["processes", "cluster"])
def where(request):
    if request.param == "cluster":
        return {"scheduler": request.getfixturevalue("scheduler")}
    return {"jobs": 1}


def test_jobs_run_elsewhere_and_their_errors_come_back(where):
    with open_executor(**where) as executor:
        assert executor.submit(os.getpid).result() != os.getpid()
        assert list(executor.map(Rule, ["1/2", "1"])) == [Rule("1/2"), Rule(1)]
        assert executor.submit(time.time).result() < executor.submit(time.time).result()
        with pytest.raises(InputError, match="vigilance"):
            executor.submit(Rule, 2).result()


def test_an_error_stops_the_jobs_that_still_run():
    def fail():
        with open_executor(1) as executor:
            executor.submit(os.getpid).result()
            executor.submit(time.sleep, 600)
            raise KeyboardInterrupt

    before = multiprocessing.active_children()
    with pytest.raises(KeyboardInterrupt):
        fail()
    assert set(multiprocessing.active_children()) <= set(before)


def test_a_dead_worker_is_a_tool_error():
    with pytest.raises(ToolError, match="worker process died"), open_executor(1) as executor:
        executor.submit(os._exit, 1).result()


def test_a_cluster_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\.\[cluster\]"), open_executor(scheduler="any"):
        pass

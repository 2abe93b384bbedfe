"""The scaling experiment."""

from __future__ import annotations

import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import pandas as pd

from kinlang.errors import KinlangError, log
from kinlang.io.corpora.options import Reading
from kinlang.io.files import Location, locate, write_bytes
from kinlang.io.scaling_plots import draw_scaling
from kinlang.jobs.cognates.options import Method, Options
from kinlang.jobs.engine.driver import open_driver
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.reading import Paths, as_paths
from kinlang.jobs.scaling.measurement import Measurement, measure
from kinlang.jobs.scaling.prediction import Machine, stage_seconds
from kinlang.jobs.scaling.workloads import Workload, cognate_workloads, tagging_workloads, warm_up
from kinlang.jobs.tagging.tag import Model

if TYPE_CHECKING:
    from distributed import Client

PREDICTED = (8, 16, 32, 64, 128, 256)


def scale(
    inputs: Paths,
    *,
    output: Location = "kinlang-scale",
    workers: Sequence[int] = (1, 2),
    sizes: Sequence[int] = (),
    tree: Location | None = None,
    method: Method = Options.method,
    model: Location | None = None,
    shard_size: int = Reading.shard_size,
    repeats: int = 1,
    bandwidth: float = 10,
    scheduler: str | None = None,
    cluster: Any = None,
) -> pd.DataFrame:
    """Time the cognate job on word lists, or with `model` the tagging job on corpora, and return the table.

    The table and its plots are also written to the folder `output`, which the workers must be able to
    reach. The other arguments are the options of `kinlang scale`.
    """
    counts = sorted({1, *workers})
    if min(*counts, *sizes, repeats) < 1 or bandwidth <= 0:
        raise KinlangError("--workers, --sizes, --repeats and --bandwidth must be above 0")
    job, scratch = (
        Options(method) if model is None else Model.at(model),
        f"{output}/{uuid.uuid4().hex}.partial",
    )
    try:
        if model is None:
            found = cognate_workloads(as_paths(inputs), sizes, tree, Options(method))
        else:
            found = tagging_workloads(as_paths(inputs), sizes, model, Reading(shard_size=shard_size), scratch)
        workloads = list(found)
        with open_driver(Launch(None if scheduler else counts[-1], scheduler, cluster)) as driver:
            assert driver.client is not None
            team = _warm_team(driver.client, counts[-1], job, wait=scheduler is None)
            experiment = _Experiment(driver.client, team, f"{scratch}/run.zarr", repeats, bandwidth * 1e9 / 8)
            table = pd.DataFrame([row for one in workloads for row in experiment.rows(one, counts)])
    finally:
        filesystem, path = locate(scratch)
        with suppress(OSError):
            filesystem.rm(path, recursive=True)
    table = table.rename(columns={"size": "languages" if model is None else "tokens"})
    write_bytes(f"{output}/scale.tsv", table.to_csv(sep="\t", index=False, float_format="%.3f").encode())
    draw_scaling(table, output)
    return table


def _warm_team(client: Client, size: int, job: Options | Model, wait: bool) -> list[str]:
    if wait:
        client.wait_for_workers(size)
    if len(team := sorted(client.nthreads())[:size]) < size:
        raise KinlangError(f"--workers asks for {size}, and the scheduler has {len(team)}")
    warm_up(job)
    client.gather([client.submit(warm_up, job, workers=[worker], pure=False) for worker in team])
    return team


class _Experiment:
    def __init__(self, client: Client, team: list[str], store: str, repeats: int, bandwidth: float) -> None:
        self.client, self.team, self.store, self.repeats, self.bandwidth = (
            client,
            team,
            store,
            repeats,
            bandwidth,
        )

    def _median(self, workload: Workload, count: int, plan_for: int = 0) -> Measurement:
        runs = [
            measure(workload, self.client, self.team[:count], self.store, plan_for)
            for _ in range(self.repeats)
        ]
        return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]

    def rows(self, workload: Workload, counts: Sequence[int]) -> Iterator[dict[str, Any]]:
        runs = {}
        for count in counts:
            runs[count] = self._median(workload, count)
            log.info(
                "%s on %d worker%s: %.1f s", workload.name, count, "s" * (count > 1), runs[count].seconds
            )
        threads = self.client.nthreads()[self.team[0]]
        # One worker runs the job again, divided as finely as it would be for the most workers.
        recorded = self._median(workload, 1, max(PREDICTED) * threads)
        tasks = sum(len(stage.tasks) for stage in recorded.trace.stages)
        machine = Machine(threads, recorded.scheduler_seconds / tasks, self.bandwidth)
        for count in sorted({*counts, *PREDICTED}):
            stages = zip(runs[1].trace.stages, recorded.trace.stages, strict=True)
            predicted = runs[1].seconds - sum(stage.seconds for stage in runs[1].trace.stages)
            predicted += sum(stage_seconds(*both, count, machine) for both in stages)
            run = runs.get(count)
            seconds = predicted if run is None else run.seconds
            row = {"input": workload.name, "size": recorded.size, "workers": count}
            row |= {"basis": "predicted" if run is None else "measured", "seconds": seconds}
            yield (
                row
                | {"speed_up": runs[1].seconds / seconds}
                | ({} if run is None else _details(run, predicted) | {"read_seconds": workload.read_seconds})
            )


def _details(run: Measurement, predicted: float) -> dict[str, float]:
    return {
        "predicted_seconds": predicted,
        "serial_seconds": run.serial_seconds,
        "map_seconds": run.task_seconds(reduce=False),
        "reduce_seconds": run.task_seconds(reduce=True),
        "m_step_seconds": run.trace.m_step_seconds,
        "moved_mb": run.moved_mb,
        "worker_peak_mb": run.worker_peak_mb,
        "scheduler_peak_mb": run.scheduler_peak_mb,
    }

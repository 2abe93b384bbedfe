"""How the jobs scale with workers, data and shards.

usage: python -m benchmarks.scaling [SECTION ...]

`all-languages` takes seven minutes, and runs only if it is named.
"""

import subprocess
import threading
import time
import warnings

import pandas as pd
import psutil
from distributed import Client, SubprocessCluster

from benchmarks.measure import KINLANG, data_folder, heading, row, run_sections, verdict
from benchmarks.tagging import SCRATCH, growing_text, model_for
from kinlang.io.corpora.options import Reading
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.tagging.tag import tag_corpus

ABVD = data_folder() / "wordlists/abvd"


def experiment(*arguments):
    subprocess.run([*KINLANG, "scale", *map(str, arguments), "-o", SCRATCH / "scale"], check=True)
    table = pd.read_csv(SCRATCH / "scale/scale.tsv", sep="\t")
    return table.set_index([table.columns[1], "workers"])


def languages():
    lists = [ABVD / f"{name}.tsv" for name in ("formosan", "oceanic", "austronesian-471")]
    table = experiment(*lists, "--repeats=3")
    one, two = table.loc[471, 1], table.loc[471, 2]
    serial = one["serial_seconds"] / one["seconds"]
    verdict(f"2 workers at least 1.7 times as fast as 1 ({two['speed_up']:.2f})", two["speed_up"] >= 1.7)
    verdict(f"a serial part under 5% ({serial:.1%})", serial < 0.05)


def all_languages():
    predicted = experiment(ABVD / "austronesian-all.tsv.gz").loc[(1542, 64), "speed_up"]
    verdict(f"a predicted speed-up of 25 on 64 workers ({predicted:.1f})", predicted >= 25)


def corpora():
    experiment(
        growing_text(10), "--model", model_for("Kannada, main"), "--sizes=10,100", "--shard-size=2000000"
    )


def shards():
    """The memory of the client, and of a scheduler in a process of its own, as the shards go by."""
    text, store, samples = growing_text(10), SCRATCH / "shards.zarr", []
    model, ended = model_for("Kannada, main"), threading.Event()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with SubprocessCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        processes = psutil.Process(), psutil.Process(client.run_on_scheduler(lambda: psutil.Process().pid))

        def watch():
            while not ended.wait(1):
                done = len(list(store.glob("shards/*")))
                samples.append((done, *(process.memory_info().rss / 1e6 for process in processes)))

        threading.Thread(target=watch, daemon=True).start()
        started = time.perf_counter()
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "Sending large graph")
            tag_corpus(
                model,
                text,
                store,
                Reading(shard_size=text.stat().st_size // 10_000),
                Launch(),
                progress=False,
            )
        ended.set()
    heading(
        f"10,000 shards in {time.perf_counter() - started:.0f} s", "shards done", "client MB", "scheduler MB"
    )
    shown = [next(sample for sample in samples if sample[0] >= done) for done in (500, 5000, 9500)]
    for done, *sizes in shown:
        row(f"{done:,}", *(f"{size:.0f}" for size in sizes))
    verdict(
        "memory within a tenth",
        all(last < 1.1 * first for first, last in zip(shown[0][1:], shown[-1][1:], strict=True)),
    )


if __name__ == "__main__":
    sections = {"languages": languages, "all-languages": all_languages, "corpora": corpora, "shards": shards}
    run_sections(sections, __doc__, slow=("all-languages",))

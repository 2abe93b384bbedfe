"""Time one tagging job with start-up aside, and print its seconds and tokens.

usage: python -m benchmarks.timed_tag MODEL CORPUS OUTPUT [WORKERS]

A job on one line first imports everything and loads the kernels. The timed job still loads the model.
"""

import sys
import time
from contextlib import ExitStack
from pathlib import Path

from kinlang.io.corpora.options import Reading
from kinlang.jobs.engine.driver import open_driver
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.tagging.tag import loaded, tag_corpus


def forget_model():
    loaded.cache_clear()


def main(model, corpus, output, workers=None):
    line = Path(output).with_name("line.txt")
    line.write_text("ಒಂದು ಸಾಲು.\n" * 50, "utf-8")
    with ExitStack() as stack:
        driver = stack.enter_context(open_driver(Launch(workers and int(workers))))
        tag_corpus(model, line, line.with_suffix(".zarr"), Reading(shard_size=100), driver, overwrite=True)
        forget_model()
        if driver.client:
            driver.client.run(forget_model)
        started = time.perf_counter()
        tagged = tag_corpus(model, corpus, output, Reading(), driver)
        print(time.perf_counter() - started, tagged.total("tokens"))


if __name__ == "__main__":
    main(*sys.argv[1:])

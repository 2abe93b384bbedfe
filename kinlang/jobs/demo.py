"""The jobs from end to end, on the small examples that ship with kinlang."""

from importlib.resources import files
from typing import NamedTuple

import pandas as pd

from kinlang.errors import KinlangError
from kinlang.io.files import Location, exists, read_bytes, write_bytes
from kinlang.jobs.cognates.run import cognates
from kinlang.jobs.export import export
from kinlang.jobs.reconstruction.run import reconstruct
from kinlang.jobs.report.run import report
from kinlang.jobs.tagging.tag import tag
from kinlang.jobs.tagging.train import train

EXAMPLES = ("polynesian.tsv", "polynesian.nwk", "spanish.conllu", "spanish.txt")


class Demo(NamedTuple):
    cognates: pd.DataFrame
    tagged: pd.DataFrame


def demo(output: Location = "kinlang-demo") -> Demo:
    """Write the examples and their results to the folder `output`, and return the results."""
    wordlist, tree, treebank, text = (_copy_example(name, output) for name in EXAMPLES)
    cognates(wordlist, tree, output=f"{output}/polynesian.zarr")
    found = reconstruct(f"{output}/polynesian.zarr")
    export(f"{output}/polynesian.zarr", f"{output}/cognates.tsv")
    report(f"{output}/polynesian.zarr", f"{output}/cognates.html")
    tagger = train(treebank, output=f"{output}/spanish.zarr")
    tag(tagger, text, output=f"{output}/tagged.conllu", format="text")
    return Demo(found, pd.DataFrame(tag(tagger, text, format="text")))


def _copy_example(name: str, folder: Location) -> str:
    example, target = (files("kinlang") / "data" / name).read_bytes(), f"{folder}/{name}"
    if not exists(target):
        write_bytes(target, example)
    elif read_bytes(target) != example:
        raise KinlangError(f"{target} exists and is not the demo's own file. Choose another folder with -o.")
    return target

"""A whole run on the small example that ships with kinlang."""

from importlib.resources import files

import pandas as pd

from kinlang.errors import KinlangError
from kinlang.io.files import Location, locate, read_bytes, write_bytes
from kinlang.jobs.cognates.run import cognates
from kinlang.jobs.export import export


def demo(output: Location = "kinlang-demo") -> pd.DataFrame:
    """Write the Polynesian example and its run to the folder `output`, and return the sets."""
    wordlist, tree = (_copy_example(name, output) for name in ("polynesian.tsv", "polynesian.nwk"))
    found = cognates(wordlist, tree, output=f"{output}/polynesian.zarr")
    export(f"{output}/polynesian.zarr", f"{output}/cognates.tsv")
    return found


def _copy_example(name: str, folder: Location) -> str:
    example, target = (files("kinlang") / "data" / name).read_bytes(), f"{folder}/{name}"
    filesystem, path = locate(target)
    if filesystem.exists(path) and read_bytes(target) != example:
        raise KinlangError(f"{target} exists and is not the demo's own file. Choose another folder with -o.")
    write_bytes(target, example)
    return target

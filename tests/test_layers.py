import ast
from pathlib import Path

import pytest

import kinlang

PACKAGE = Path(kinlang.__file__).parent
DASK, FILES = {"dask", "distributed"}, {"fsspec", "zarr"}
FORBIDDEN = {
    "kernels": {
        "kinlang.cli",
        "kinlang.jobs",
        "kinlang.io",
        "kinlang.linguistics",
        "kinlang.taggers",
        *DASK,
        *FILES,
    },
    "linguistics": {"kinlang.cli", "kinlang.jobs", "kinlang.io", "kinlang.kernels", *DASK, *FILES},
    "taggers": {"kinlang.cli", "kinlang.jobs", "kinlang.io", *DASK, *FILES},
    "io": {"kinlang.cli", "kinlang.jobs", *DASK},
    "jobs": {"kinlang.cli"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_run_one_way(layer):
    found = [(path.name, name) for path in (PACKAGE / layer).rglob("*.py") for name in imports(path)]
    assert found
    assert not [
        pair for pair in found for banned in FORBIDDEN[layer] if f"{pair[1]}.".startswith(f"{banned}.")
    ]

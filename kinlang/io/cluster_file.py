"""The description of a Dask cluster to start: a class's name, or a YAML file."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import yaml

from kinlang.errors import KinlangError
from kinlang.io.files import read_text, suffix_of


@dataclass(frozen=True)
class ClusterRecipe:
    class_name: str
    options: dict[str, Any] = field(default_factory=dict)
    workers: int | None = None
    adapt: dict[str, Any] | None = None
    dask: dict[str, Any] = field(default_factory=dict)  # Dask's configuration, for the length of the job


def read_recipe(given: Any) -> ClusterRecipe:
    if isinstance(given, Mapping):
        return _checked(dict(given), "the cluster")
    if suffix_of(given) not in (".yaml", ".yml", ".json") and re.fullmatch(
        r"\w+([.:]\w+)+", os.fspath(given)
    ):
        return ClusterRecipe(os.fspath(given))
    try:
        return _checked(yaml.safe_load(read_text(given)), given)
    except yaml.MarkedYAMLError as error:  # Its own message quotes the line, which may hold a password.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise KinlangError(f"{given}, line {line}: {error.problem}") from None


def _checked(items: Any, name: str) -> ClusterRecipe:
    if not isinstance(items, dict) or not isinstance(items.get("class"), str):
        raise KinlangError(
            f"{name} must name a Dask cluster class, as in `class: dask_jobqueue.SLURMCluster`"
        )
    class_name, known = items.pop("class"), [one.name for one in fields(ClusterRecipe)][1:]
    for key, value in items.items():
        if key not in known:
            raise KinlangError(
                f"{name} has {key!r}, and may have only class, {', '.join(known)}. "
                "The class's own arguments go under options."
            )
        if value is not None and not isinstance(value, int if key == "workers" else dict):
            raise KinlangError(f"{name}: {key} must be a {'number' if key == 'workers' else 'mapping'}")
    return ClusterRecipe(class_name, **{key: value for key, value in items.items() if value is not None})

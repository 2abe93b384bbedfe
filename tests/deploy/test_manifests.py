"""The recipes that need Kubernetes or a container engine are checked against their schemas."""

import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

DEPLOY = Path(__file__).parents[2] / "deploy"
MANIFESTS = [
    found for path in sorted(DEPLOY.glob("kubernetes/*")) for found in yaml.safe_load_all(path.read_text())
]


def validate(manifest):
    import kubernetes_validate

    kubernetes_validate.validate(manifest, kubernetes_validate.utils.latest_version(), strict=True)


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda manifest: manifest["kind"])
def test_kubernetes(manifest):
    if manifest["kind"] != "DaskCluster":
        return validate(manifest)
    import jsonschema

    operator = Path(find_spec("dask_kubernetes").submodule_search_locations[0])
    definition = yaml.safe_load(next(operator.rglob("crds/daskcluster.yaml")).read_text())
    jsonschema.validate(manifest, definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"])
    scheduler, worker = manifest["spec"]["scheduler"], manifest["spec"]["worker"]
    for kind, spec in ("Pod", scheduler["spec"]), ("Pod", worker["spec"]), ("Service", scheduler["service"]):
        validate({"apiVersion": "v1", "kind": kind, "metadata": {"name": "test"}, "spec": spec})
    return None


def test_the_dockerfile():
    # The one rule left out wants pinned versions, which a package from a folder does not have.
    subprocess.run(["hadolint", "--ignore=DL3013", DEPLOY / "Dockerfile"], check=True)


def test_compose():
    path = DEPLOY / "compose.yaml"
    subprocess.run(["check-jsonschema", "--builtin-schema=vendor.compose-spec", path], check=True)
    settings = yaml.safe_load(path.read_text())
    ports = [port for service in settings["services"].values() for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:8787:8787"]

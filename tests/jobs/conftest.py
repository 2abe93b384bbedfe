import os
import uuid

import fsspec
import pytest
from moto.server import ThreadedMotoServer

from tests.clusters import ProcessCluster


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """The address of a scheduler with two workers."""
    with ProcessCluster(tmp_path_factory.mktemp("cluster"), workers=2) as cluster:
        yield cluster.address


class Bucket:
    """On moto's S3 server, which keeps its objects while it is stopped."""

    def __init__(self):
        self.url, self.port = f"s3://{uuid.uuid4().hex}", 0
        self.start()

    def start(self):
        self.server = ThreadedMotoServer("127.0.0.1", self.port, verbose=False)
        self.server.start()
        self.port = self.server.get_host_and_port()[1]


@pytest.fixture
def bucket(monkeypatch):
    made = Bucket()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{made.port}",
        "AWS_ACCESS_KEY_ID": "test-key",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_MAX_ATTEMPTS": "1",
    }
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    made.filesystem = fsspec.filesystem("s3", use_listings_cache=False)
    made.filesystem.mkdir(made.url)
    yield made
    made.server.stop()

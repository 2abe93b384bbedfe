"""Every server here is started by the test, on loopback."""

import gzip
import http.server
import ipaddress
import json
import threading
import time
from contextlib import suppress
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest

import kinlang
from kinlang import KinlangError
from kinlang.io.web import fetching
from tests.helpers import run_cli
from tests.jobs.test_corpus import FIRST, SECOND, paragraphs
from tests.web import page

WORDS = [f"palabra{letter}" for letter in "abcdefghijklmnopqrstuvwx"]


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.requests.append((self.path, time.monotonic()))
        answer = self.server.routes.get(path, (404, "", {}))
        status, body, headers = answer(self) if callable(answer) else answer
        with suppress(OSError):
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            for part in [body] if isinstance(body, str | bytes) else body:
                self.wfile.write(part.encode() if isinstance(part, str) else part)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(fetching, "RETRY_SECONDS", 0.01)
    servers = []

    def start(routes, host="127.0.0.1"):
        servers.append(server := http.server.ThreadingHTTPServer((host, 0), Handler))
        server.routes, server.requests, server.url = routes, [], f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def gather(serve, write, tmp_path):
    frequencies = write("word\tcount\n" + "".join(f"{word}\t9\n" for word in WORDS), "list.tsv")

    def run(links, **options):
        run.service = serve({"/search": (200, json.dumps({"results": [{"url": url} for url in links]}), {})})
        options = {
            "search": run.service.url,
            "queries": 1,
            "delay": 0,
            "allow_private": ["127.0.0.1"],
        } | options
        return kinlang.gather(frequencies, tmp_path / "pages", **options).to_dict()

    run.frequencies = frequencies
    return run


def paths(server):
    return [path for path, _ in server.requests]


def test_from_seed_words_to_a_corpus(serve, gather, tmp_path):
    site = serve(
        {
            "/a": (200, page([FIRST]), {}),
            "/old": (301, "", {"Location": "/b"}),
            "/b": (200, page([SECOND]), {}),
        }
    )
    assert gather([f"{site.url}/a", f"{site.url}/old"], queries=3) == {"saved": 2, "already seen": 4}
    asked = [parse_qs(urlsplit(path).query) for path in paths(gather.service)]
    assert len({query["q"][0] for query in asked}) == 3
    assert all(len(set(query["q"][0].split()) & set(WORDS[4:])) == 3 for query in asked)
    kinlang.corpus(tmp_path / "pages", tmp_path / "out.txt")
    assert paragraphs(tmp_path / "out.txt") == [FIRST, SECOND]
    assert f'<doc id="{site.url}/b">' in (tmp_path / "out.txt").read_text("utf-8")


def test_a_second_run_asks_only_what_is_new(serve, gather):
    site = serve({"/a": (200, page([FIRST]), {})})
    gather([f"{site.url}/a"], queries=2)
    assert gather([f"{site.url}/a"], queries=3) == {"saved": 0, "already seen": 1}
    assert (len(gather.service.requests), paths(site)) == (1, ["/robots.txt", "/a"])


def test_private_addresses_are_refused_by_default(serve, gather, tmp_path):
    site = serve({"/a": (200, page([FIRST]), {})})
    links = [f"http://{host}:{site.server_port}/a" for host in ("127.0.0.1", "localhost", "2130706433")]
    service = serve({"/search": (200, json.dumps({"results": [{"url": url} for url in links]}), {})})
    options = "--search", service.url, "--queries=1", "-o", tmp_path / "pages"
    assert "at a private address    3" in run_cli("gather", gather.frequencies, *options).stdout
    assert not site.requests


def test_redirects_meet_the_same_guards(serve, gather, tmp_path):
    inner, secret = serve({"/a": (200, page([FIRST]), {})}, "127.0.0.2"), (tmp_path / "list.tsv").as_uri()
    targets = {"/in": f"{inner.url}/a", "/file": secret, "/loop": "/loop", "/round": "/secret"}
    routes = {path: (302, "", {"Location": target}) for path, target in targets.items()}
    site = serve(routes | {"/robots.txt": (200, "User-agent: *\nDisallow: /secret", {})})
    assert gather([secret, *(site.url + path for path in targets)]) == {
        "saved": 0,
        "at a private address": 1,
        "not http or https": 2,
        "failed": 1,
        "forbidden by robots.txt": 1,
    }
    assert not inner.requests
    assert "/secret" not in paths(site)


@pytest.mark.parametrize(
    "address",
    [
        "10.0.0.1",
        "100.64.0.1",
        "169.254.1.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_which_addresses_are_private(address):
    """Only the rule is tested. Nothing is sent."""
    assert not fetching.is_public(ipaddress.ip_address(address))
    assert fetching.is_public(ipaddress.ip_address("93.184.216.34"))


def test_robots_and_the_rate(serve, gather):
    rules = "User-agent: kinlang\nDisallow: /*.x$\nCrawl-delay: 0.3"
    site = serve({"/robots.txt": (200, rules, {}), "/a": (200, "a", {}), "/b": (200, "b", {})})
    down = serve({"/robots.txt": (503, "", {}), "/a": (200, "a", {})})
    links = [f"{site.url}/a", f"{site.url}/c.x", f"{site.url}/b", f"{down.url}/a"]
    assert gather(links) == {"saved": 2, "forbidden by robots.txt": 1, "failed": 1}
    assert all(second[1] - first[1] >= 0.3 for first, second in pairwise(site.requests))
    assert set(paths(down)) == {"/robots.txt"}


def test_size_time_and_retries(serve, gather):
    statuses = iter([503, 429, 200])
    routes = {
        "/flaky": lambda _: (next(statuses), "text", {}),
        "/large": (200, "x" * 5000, {}),
        "/bomb": (200, gzip.compress(b"x" * 100_000), {"Content-Encoding": "gzip"}),
        "/drip": lambda _: (200, (time.sleep(0.1) or "x" for _ in range(50)), {}),
        "/picture": (200, "x", {"Content-Type": "image/png"}),
    }
    site = serve(routes)
    counts = gather([site.url + path for path in routes], max_size=1000, timeout=0.6)
    assert counts == {"saved": 1, "too large": 2, "failed": 1, "not text": 1}


@pytest.mark.parametrize(
    ("answer", "message"), [((403, "no", {}), "list json under"), ((500, "", {}), "does not answer")]
)
def test_a_service_that_fails_is_named_without_its_login(serve, gather, answer, message):
    with pytest.raises(KinlangError, match=message) as error:
        gather([], search=serve({"/search": answer}).url.replace("://", "://ann:hunter2@"))
    assert "hunter2" not in str(error.value)

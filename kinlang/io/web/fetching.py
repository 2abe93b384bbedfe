"""Download pages politely, and only from where a stranger's link may safely lead."""

import asyncio
import ipaddress
import socket
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import httpx
from protego import Protego

from kinlang import __version__

AGENT = "kinlang"
ATTEMPTS, RETRY_SECONDS = 3, 1.0
MOST_REDIRECTS, LONGEST_DELAY, AT_ONCE = 5, 60, 16
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


class Skipped(Exception):
    """Its text is why, in the words of the report."""


class Answer(NamedTuple):
    url: str
    status: int
    headers: httpx.Headers
    content: bytes


@dataclass(frozen=True)
class Limits:
    delay: float  # seconds between two requests to one host
    seconds: float  # for a whole request
    size: int
    allowed: Sequence[Network]  # private networks that hits may lead to


def is_public(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):  # Some carry an IPv4 address inside.
        inner = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := inner or address.ipv4_mapped or address.sixtofour:
            return is_public(inner)
    return address.is_global and not (address.is_multicast or address.is_reserved)


class Fetcher:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._slots = limits, asyncio.Semaphore(AT_ONCE)
        self._turns = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._last_visit = defaultdict[str, float](lambda: -float("inf"))
        self._robots: dict[str, asyncio.Task[Protego]] = {}
        self._tls = httpx.create_ssl_context()

    async def search(self, url: httpx.URL) -> Answer:
        """The user named this service, so it may be anywhere."""
        return await self._get(url, self._limits.delay, is_trusted=True)

    async def page(self, link: str, obeys_robots: bool = True) -> Answer:
        """Follow a link. Each step of a redirect meets the same checks."""
        url = httpx.URL()
        for _ in range(MOST_REDIRECTS + 1):
            try:
                url = url.join(link).copy_with(userinfo=b"", fragment=None)
            except (httpx.InvalidURL, ValueError):
                raise Skipped("not http or https") from None
            if url.scheme not in ("http", "https") or not url.host:
                raise Skipped("not http or https")
            delay = await self._delay_for(url) if obeys_robots else self._limits.delay
            answer = await self._get(url, delay, is_trusted=False)
            if answer.status not in (301, 302, 303, 307, 308) or "location" not in answer.headers:
                return answer
            link = answer.headers["location"]
        raise Skipped("failed")

    async def _delay_for(self, url: httpx.URL) -> float:
        if (address := str(url.join("/robots.txt"))) not in self._robots:
            self._robots[address] = asyncio.create_task(self._read_robots(address))
        rules = await self._robots[address]
        if not rules.can_fetch(str(url), AGENT) or (delay := rules.crawl_delay(AGENT) or 0) > LONGEST_DELAY:
            raise Skipped("forbidden by robots.txt")
        return max(delay, self._limits.delay)

    async def _read_robots(self, address: str) -> Protego:
        """As RFC 9309 has it, a file that is absent allows all, and one that cannot be had allows nothing."""
        answer = await self.page(address, obeys_robots=False)
        return Protego.parse(answer.content.decode("utf-8-sig", "replace") if answer.status == 200 else "")

    async def _get(self, url: httpx.URL, delay: float, is_trusted: bool) -> Answer:
        async with self._turns[url.host]:
            for attempt in range(ATTEMPTS):
                await asyncio.sleep(self._last_visit[url.host] + delay - time.monotonic())
                asked = 0.0
                try:
                    async with self._slots, asyncio.timeout(self._limits.seconds):
                        answer = await self._request(
                            url, url.host if is_trusted else await self._address(url)
                        )
                    if answer.status < 500 and answer.status != 429:
                        return answer
                    after = answer.headers.get("retry-after", "")
                    asked = float(after) if after.isdecimal() else 0
                except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError):
                    pass
                finally:
                    self._last_visit[url.host] = time.monotonic()
                if asked > LONGEST_DELAY:
                    break
                delay = max(delay, asked, RETRY_SECONDS * 2**attempt)
        raise Skipped("failed")

    async def _address(self, url: httpx.URL) -> str:
        """The request goes to the very address that was checked, so a name cannot change in between."""
        found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
        addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
        for address in addresses:
            if not is_public(address) and not any(address in network for network in self._limits.allowed):
                raise Skipped("at a private address")
        return str(min(addresses, key=lambda address: address.version))

    async def _request(self, url: httpx.URL, address: str) -> Answer:
        headers = {
            "User-Agent": f"{AGENT}/{__version__}",
            "Accept-Encoding": "identity",
            "Host": url.netloc.decode(),
        }
        # A client for each request keeps no cookies, and no connection that another name could reuse.
        async with (
            httpx.AsyncClient(verify=self._tls, trust_env=False, timeout=None, headers=headers) as client,
            client.stream(
                "GET", url.copy_with(host=address), extensions={"sni_hostname": url.raw_host.decode()}
            ) as response,
        ):
            content = bytearray()
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > self._limits.size:
                    raise Skipped("too large")
        return Answer(str(url), response.status_code, response.headers, bytes(content))

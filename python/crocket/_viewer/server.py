"""viser's server, made quiet and private."""

import errno
import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import rich
import viser

from crocket.errors import BadUsageError


@contextmanager
def _quiet() -> Iterator[None]:
    """viser prints a banner, whatever its `verbose` says."""
    console = rich.get_console()
    was_quiet, console.quiet = console.quiet, True
    try:
        yield
    finally:
        console.quiet = was_quiet


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _free_port(host: str, first: int) -> int:
    """viser would wait for ever on an address that it cannot have."""
    if not 0 <= first <= 65535:
        raise BadUsageError(f"a port is from 0 to 65535, not {first}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    cause = "the address is empty"
    for port in range(first, min(first + 100, 65536)) if host else ():
        try:
            with socket.create_server((host, port), family=family):
                return port
        except OSError as problem:
            cause = str(problem)
            if problem.errno != errno.EADDRINUSE:
                break
    raise BadUsageError(f"cannot listen on {host!r} at port {first}: {cause}")


class Server(viser.ViserServer):
    def __init__(self, host: str, port: int) -> None:
        with _quiet():
            super().__init__(host, _free_port(host, port), verbose=False)
        if _is_loopback(host):
            self._websock_server.on_client_connect(self._refuse_other_sites)
        self.gui.configure_theme(show_share_button=False, show_logo=False, control_width="medium")
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{self.get_port()}"

    async def _refuse_other_sites(self, client: Any) -> None:
        """A browser lets any page open a WebSocket to this computer, and only says which page.
        This runs before anything is sent."""
        connection = self._websock_server._live_connections[client.client_id]
        origins = connection.request.headers.get_all("Origin") if connection.request else []
        if not all(_is_loopback(urlsplit(origin).hostname) for origin in origins):
            await connection.close(1008, "only pages of this computer may connect")

    def request_share_url(self, verbose: bool = True) -> None:
        """Any client could ask viser for a public tunnel."""

    def stop(self) -> None:
        with _quiet():
            super().stop()

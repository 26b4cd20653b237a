"""Running the app on a port."""

import errno
import socket

import uvicorn
from fastapi import FastAPI

from rfpa_catalog.errors import RfpaError


def listen(host: str, port: int) -> socket.socket:
    """A socket on the port; 0 takes any that is free."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise RfpaError(f"Port {port} is taken on {host}. Choose another with --port.") from error
        raise RfpaError(f"Cannot listen on {host}, port {port}: {error}. Check --host and --port.") from error
    # Connections inherit this. Without it, a response's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    """A server to `run` on a socket. It keeps no access log, for addresses hold projects' names."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)

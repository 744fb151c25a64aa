"""`scourcast serve`: the web app, for this computer alone."""

import argparse
import errno
import socket
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path

from ...sites.errors import InputError, require_extra
from ...sites.notes import gathering
from ..terminal import say

HOST, PORT = "127.0.0.1", 8642


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", metavar="N", type=_port, default=PORT, help=f"default {PORT}; 0 takes any free port"
    )
    parser.add_argument(
        "--runs", metavar="DIR", type=Path, help="where runs are kept (default ~/.scourcast/runs)"
    )
    parser.add_argument(
        "--share-runs", action="store_true", help="list the runs to every account on this computer"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the page in a browser")


def run(args: argparse.Namespace) -> int:
    require_extra("web", "fastapi", "uvicorn", "python_multipart")
    try:
        listener = socket.create_server((HOST, args.port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise InputError(f"Port {args.port} {cause}. Choose another with --port.") from error
    import uvicorn

    from ..web.pier import warm_up
    from ..web.server import create_app
    from ..web.store import make_private

    with listener, suppress(KeyboardInterrupt):
        folder = (args.runs or Path("~/.scourcast/runs")).expanduser()
        make_private(folder)
        # Without it, small answers wait 40 ms for the browser's delayed acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with gathering():
            warm_up()
        config = uvicorn.Config(
            create_app(folder, args.share_runs),
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        config.load()
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        say(f"scourcast is at {address} for this computer only. Press Ctrl-C to stop it.")
        say(f"Runs are kept in {folder} until you delete them.")
        sys.stdout.flush()
        if sys.stdout.isatty() and not args.no_browser:
            webbrowser.open(address)
        uvicorn.Server(config).run([listener])
    return 0

"""Whether a connection comes from the account that runs the server. Loopback is open to every account on a computer."""

import os
import sys
from pathlib import Path


def _by_socket(port: int, server_port: int) -> bool:
    """Linux lists each socket's owner, even where its process is closed to us, as a sandboxed browser's is."""
    tables = [table for table in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if table.exists()]
    sockets = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    wanted = (
        f"0100007F:{port:04X}",
        f"0100007F:{server_port:04X}",
        "01",
        os.getuid(),
    )  # 01 is an open connection
    return any(
        (local[-13:], remote[-13:], state, int(more[3])) == wanted
        for _, local, remote, state, *more in sockets
    )


def _by_process(port: int, server_port: int) -> bool:
    import psutil

    account, wanted = psutil.Process().username(), (("127.0.0.1", port), ("127.0.0.1", server_port))
    for process in psutil.process_iter(["username"]):
        try:
            links = process.net_connections("tcp") if process.info["username"] == account else ()
        except psutil.Error:  # it has ended, or is protected
            continue
        if any((link.laddr, link.raddr) == wanted for link in links):
            return True
    return False


def is_own(client: tuple[str, int], server_port: int) -> bool:
    look_up = _by_socket if sys.platform == "linux" else _by_process
    return client[0] == "127.0.0.1" and look_up(client[1], server_port)

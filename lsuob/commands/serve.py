"""`lsuob serve`: the reference, speaking the protocol."""

import os
import sys


def serve() -> None:
    """Answer the protocol's requests: one JSON object a line on standard input, one reply a line on standard output."""
    from checks.protocol import server

    # The replies get the real standard output to themselves. What a C library prints goes to standard error.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as replies:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        server.serve(sys.stdin.buffer, replies)

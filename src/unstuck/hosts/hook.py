"""The hook process, and its one error boundary: whatever happens here, the agent's call goes ahead."""

import gc
import os
import sys
import time
from typing import NoReturn

from unstuck.hosts import TIMEOUT_SECONDS


def main(host: str) -> NoReturn:
    arrived = time.time()
    gc.disable()
    # msgspec loads this, and `inspect` with it, whenever it is installed. That costs as much as starting Python.
    sys.modules.setdefault("typing_extensions", None)  # type: ignore[arg-type]
    try:
        _give_up_after(TIMEOUT_SECONDS - 10)
        from unstuck.hosts.flow import answer
        from unstuck.hosts.protocol import MAX_PAYLOAD_BYTES

        sys.stdout.buffer.write(answer(host, sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1), arrived))
        sys.stdout.flush()
    except Exception as error:
        from unstuck.hosts import errorlog

        errorlog.record(host, error)
    os._exit(0)  # Everything is on disk, and an orderly shutdown would only free memory.


def _give_up_after(seconds: int) -> None:
    import _signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on making enums.

    def give_up(*_: object) -> NoReturn:
        raise TimeoutError(f"the hook gave up after {seconds} seconds")

    _signal.signal(_signal.SIGALRM, give_up)
    _signal.alarm(seconds)

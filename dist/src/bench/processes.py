"""The programs that a run starts: each is pinned to a core, and none outlives the run."""

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

PR_SET_PDEATHSIG = 1
PATIENCE_SECONDS = 300
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Failure(Exception):
    """Ends the run with a message."""


@contextmanager
def running(command: Sequence[object], core: int, output: IO[str] | int) -> Iterator[subprocess.Popen[str]]:
    """On leaving, kills the program and its children. If this process is killed first, the kernel kills the program."""
    prctl = ctypes.CDLL(None).prctl

    def prepare() -> None:
        os.sched_setaffinity(0, {core})
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    process = subprocess.Popen(
        [str(word) for word in command],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        # A password that is meant for another server would be refused.
        env={name: value for name, value in os.environ.items() if name != "REDISCLI_AUTH"},
        start_new_session=True,
        preexec_fn=prepare,
    )
    with process:
        try:
            yield process
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def end_cleanly_on_signals() -> None:
    def end(number: int, _frame: object) -> None:
        for ending in ENDINGS:
            signal.signal(ending, signal.SIG_IGN)  # A second Ctrl-C must not cut the cleaning short.
        raise SystemExit(128 + number)

    for ending in ENDINGS:
        signal.signal(ending, end)


def clean_up(stack: ExitStack) -> None:
    """A signal waits until this is done."""
    signal.pthread_sigmask(signal.SIG_BLOCK, ENDINGS)
    try:
        stack.close()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDINGS)


def wait_until(what: str, condition: Callable[[], bool], pause: float = 0.05) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"Gave up waiting until {what}.")
        time.sleep(pause)


def processor_seconds(pid: int) -> float:
    """Of all its threads. This is the clock that clock_getcpuclockid(3) gives; /proc counts only in ticks of 10 ms."""
    return time.clock_gettime(~pid << 3 | 2)


def resident_mb(pid: int) -> float:
    """With the pages that a forked child no longer shares."""
    total = proc_mb(f"{pid}/status", "VmRSS")
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with suppress(OSError):  # It has just ended.
            total += proc_mb(f"{child}/smaps_rollup", "Private_Dirty")
    return total


def proc_mb(file: str, field: str) -> float:
    lines = Path("/proc", file).read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(field + ":")) / 1024

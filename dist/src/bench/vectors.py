"""The command line of dist/bench-vectors: recall, speed and memory of vector sets."""

import argparse
import itertools
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy
from main import BUILT, positive, settings_of
from processes import Failure, end_cleanly_on_signals, processor_seconds, resident_mb
from servers import Server, Settings, request

CASES = ["uniform-Q8", "clustered-Q8", "clustered-NOQUANT", "clustered-BIN"]
VECTORS = 100_000
QUERIES = 1000
CLUSTERS = 100
NEAREST = 10
BATCH = 100
WARM_UP_SECONDS = 4


class Case:
    """Seeded vectors, and queries of the same distribution that are not among them."""

    def __init__(self, name: str, count: int, dimensions: int) -> None:
        self.name = name
        self.label = f"{name}-{count}x{dimensions}"
        shape, self.quantization = name.split("-")
        random = numpy.random.default_rng(1)
        points = random.standard_normal((count + QUERIES, dimensions))
        if shape == "clustered":
            points += random.standard_normal((CLUSTERS, dimensions))[random.integers(CLUSTERS, size=len(points))]
        self.vectors, self.queries = numpy.split(points.astype("<f4"), [count])

    def truth(self) -> list[set[int]]:
        """By the cosine of the vectors as they were given, so what quantization loses counts against recall."""
        units = self.vectors / numpy.linalg.norm(self.vectors, axis=1, keepdims=True)
        parts = numpy.array_split(self.queries, 10)
        return [set(numpy.argpartition(-row, NEAREST)[:NEAREST]) for part in parts for row in part @ units.T]


def main() -> None:
    arguments = parse()
    end_cleanly_on_signals()
    try:
        with tempfile.TemporaryDirectory(prefix="kermes-bench-") as scratch:
            settings = settings_of(arguments)
            os.sched_setaffinity(0, {settings.load_core})
            folder = (arguments.keep or Path(scratch)).resolve()
            folder.mkdir(parents=True, exist_ok=True)
            print("| Set | Server | Recall@10 | VSIM per CPU second | VADD per CPU second | Data, MB | Process, MB |")
            print("|---|---|--:|--:|--:|--:|--:|")
            for name in filter(settings.only.search, CASES):
                case = Case(name, max(settings.scaled(VECTORS), 2 * NEAREST), arguments.dimensions)
                truth = case.truth()
                for program in settings.kermes, settings.redis:
                    for row in measure(settings, program, case, truth, folder):
                        print("|", " | ".join(row), "|", flush=True)
    except (Failure, OSError) as failure:
        sys.exit(f"dist/bench-vectors: {failure}")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="dist/bench-vectors",
        description="Measures vector sets beside Redis 8, and prints the figures as Markdown. It needs NumPy.",
        epilog="sets: " + ", ".join(CASES),
    )
    add = parser.add_argument
    add("--redis", required=True, metavar="PROGRAM", help="a redis-server of version 8 or later")
    add("--kermes", type=Path, default=BUILT, metavar="FOLDER", help="an installation (default: dist/target/kermes)")
    add("--keep", type=Path, metavar="FOLDER", help="saves the sets there, and does not build those that it has")
    add("--only", type=re.compile, default="", metavar="REGEX", help="the sets that match")
    add("--scale", type=positive(float), default=1, help=f"multiplies the {VECTORS:,} vectors (default: 1)")
    add("--dimensions", type=positive(int), default=128, help="of each vector (default: 128)")
    add("--seconds", type=positive(float), default=1, help="the length of a timed round (default: 1)")
    add("--rounds", type=positive(int), default=3, help="the rounds of which a figure is the median (default: 3)")
    parser.set_defaults(valkey=None)
    return parser.parse_args()


def measure(settings: Settings, program: Path, case: Case, truth: list[set[int]], folder: Path) -> Iterator[list[str]]:
    """A server of its own loads the set, so the figures are the same whether or not that was kept."""
    file = folder / f"{program.name}-{case.label}.rdb"
    added = build(settings, program, case, file)
    with ExitStack() as stack:
        server = Server(stack, settings, program, ["--dir", folder, "--dbfilename", file.name])
        queries = [request("VSIM v FP32", query.tobytes()) for query in case.queries]
        found = sum(len(nearest.intersection(search(server, query))) for query, nearest in zip(queries, truth))
        ways = {"Kermes": queries}
        if program == settings.redis:  # It starts a thread for each query, unless it is told not to.
            inline = [request("VSIM v FP32", query.tobytes(), b"NOTHREAD") for query in case.queries]
            ways = {"Redis": queries, "Redis, NOTHREAD": inline}
        search_rate(server, queries, WARM_UP_SECONDS)
        for name, requests in ways.items():
            rates = [search_rate(server, requests, settings.seconds) for _ in range(settings.rounds)]
            memory = server.info("memory")
            yield [
                case.name.replace("-", ", "),
                name,
                f"{found / (NEAREST * QUERIES):.3f}",
                f"{statistics.median(rates):,.0f}",
                f"{added:,.0f}",
                f"{int(memory['used_memory']) / 2**20:.0f}",
                f"{resident_mb(server.pid):.0f}",
            ]


def build(settings: Settings, program: Path, case: Case, file: Path) -> float:
    """Saves the set unless it has been, and returns how many vectors were added in a CPU second."""
    note = file.with_suffix(".rate")
    if not (file.exists() and note.exists()):
        file.unlink(missing_ok=True)
        with ExitStack() as stack:
            server = Server(stack, settings, program, ["--dir", file.parent, "--dbfilename", file.name])
            before = processor_seconds(server.pid)
            for first in range(0, len(case.vectors), BATCH):
                batch = case.vectors[first : first + BATCH]
                for number, vector in enumerate(batch, first):
                    words = vector.tobytes(), b"%d" % number, case.quantization.encode()
                    server.socket.sendall(request("VADD v FP32", *words))
                for _ in batch:
                    read_number(server, b":")
            rate = len(case.vectors) / (processor_seconds(server.pid) - before)
            server.call("SAVE")
            note.write_text(f"{rate}\n")
    return float(note.read_text())


def search(server: Server, query: bytes) -> list[int]:
    server.socket.sendall(query)
    return [int(server.replies.read(read_number(server, b"$") + 2)) for _ in range(read_number(server, b"*"))]


def search_rate(server: Server, queries: list[bytes], seconds: float) -> float:
    """One query at a time."""
    before = processor_seconds(server.pid)
    end = time.monotonic() + seconds
    count = 0
    for query in itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(queries)):
        search(server, query)
        count += 1
    return count / (processor_seconds(server.pid) - before)


def read_number(server: Server, kind: bytes) -> int:
    line = server.replies.readline()
    if not line.startswith(kind):
        raise Failure(f"{server.name} failed: {line.decode().strip() or 'it closed the connection'}")
    return int(line[1:])

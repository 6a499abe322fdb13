"""Tables, notes and the progress line."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import geometric_mean
from typing import Protocol, TextIO, TypeVar

from .jobs import Job

Item = TypeVar("Item")


class Case(Protocol):
    method: str


Times = Mapping[Job, Mapping[str, float]]  # seconds, for each job of a race and each rival

_notes: list[str] = []


def note(sentence: str) -> None:
    """Keeps a remark to print once, below the part's tables."""
    if sentence not in _notes:
        _notes.append(sentence)


def print_notes(file: TextIO | None = None) -> None:
    while _notes:
        print(_notes.pop(0), file=file)


def progress(items: Sequence[Item]) -> Iterator[Item]:
    """Counts on one line of a terminal, or in dots elsewhere."""
    for i, item in enumerate(items):
        print(f"\r{i + 1} of {len(items)}" if sys.stderr.isatty() else ".", end="", file=sys.stderr, flush=True)
        yield item
    print("\r\033[K" if sys.stderr.isatty() else "\n", end="", file=sys.stderr)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Markdown that also reads as plain text. All columns but the first are numbers."""
    widths = [max(3, *(len(row[i]) for row in (header, *rows))) for i in range(len(header))]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for row in (header, rule, *rows):
        print("|", " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]), "|")
    print()


def microseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1e6:.{2 if seconds < 1e-6 else 1 if seconds < 1e-4 else 0}f}"


def race_tables(
    times: Times,
    peers: Iterable[str],
    usual: str,
    subsets: Mapping[str, list[Job]] = {},
    inexact: Iterable[str] = (),
    chart: str | None = None,
) -> None:
    """Each job's times, then the means of each group and subset; and a chart, if a file is named for it.

    `usual` names the rival that most people use, and `inexact` names restride's other ways.
    """
    if not times:
        return

    def present(names: Iterable[str]) -> list[str]:
        return [name for name in names if any(name in t for t in times.values())]

    inexact = present(inexact)
    columns = [*present(peers), "memcpy", "restride", *inexact]
    rows = []
    for job, t in times.items():
        gains = [f"{t['best peer'] / t[name]:.2f}" if name in t else "-" for name in ("restride", *inexact)]
        rows.append([job.name, *(microseconds(t.get(name)) for name in columns), *gains])
    table(["microseconds", *columns, "gain on best peer", *(f"gain with {name}" for name in inexact)], rows)

    groups = {job.group: [other for other in times if other.group == job.group] for job in times}
    groups = {**groups, **subsets, "all": list(times)}
    mean_table("geometric mean", times, groups, usual)
    for name in inexact:
        quicker = {job: {**t, "restride": min(t["restride"], t.get(name, t["restride"]))} for job, t in times.items()}
        mean_table(f"with {name} where it is quicker", quicker, groups, usual)
    if chart:
        from .chart import draw  # Only a chart needs matplotlib.

        draw(times, usual, chart)


def mean_table(title: str, times: Times, groups: Mapping[str, list[Job]], usual: str) -> None:
    def summary(name: str, jobs: list[Job]) -> list[str]:
        pairs = ((usual, "restride"), ("best peer", "restride"), ("restride", "memcpy"))
        ratios = [[times[job][a] / times[job][b] for job in jobs] for a, b in pairs]
        return [name, *(f"{ratio:.2f}" for ratio in (*map(geometric_mean, ratios), min(ratios[1])))]

    table(
        [title, f"gain on {usual}", "gain on best peer", "time over memcpy", "least gain"],
        [summary(name, jobs) for name, jobs in groups.items() if jobs],
    )


def gain_tables(times: Mapping[Case, Mapping[str, float]], worst: int) -> None:
    """For a sweep against one "library": its worst cases, then each method's gains."""
    gain = {case: t["library"] / t["restride"] for case, t in times.items()}
    rows = [
        [str(case), *map(microseconds, times[case].values()), f"{gain[case]:.2f}"]
        for case in sorted(gain, key=gain.get)[:worst]
    ]
    table(["the worst, in microseconds", "library", "restride", "gain"], rows)
    rows = []
    for method in sorted({case.method for case in gain}):
        gains = [value for case, value in gain.items() if case.method == method]
        rows.append([method, str(len(gains)), f"{geometric_mean(gains):.2f}", f"{min(gains):.2f}"])
    table(["gain on its library", "jobs", "geometric mean", "least"], rows)

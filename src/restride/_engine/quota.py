"""The CPU time that a container allows. Threads beyond it only get throttled."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path

# Each version of control groups: where it is mounted, and the files that hold a quota and its period.
_UNIFIED = "sys/fs/cgroup", ("cpu.max",)
_LEGACY = "sys/fs/cgroup/cpu", ("cpu.cfs_quota_us", "cpu.cfs_period_us")


def _quotas(root: Path) -> Iterator[float]:
    """Those of this process's groups and of all above them. A container sees its own at the top."""
    for line in (root / "proc/self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        mount, files = _LEGACY if controllers else _UNIFIED
        path = Path(group.lstrip("/"))
        for folder in (path, *path.parents):
            # A group may have no such files, or "max" for a quota.
            with suppress(OSError, ValueError):
                quota, period = " ".join((root / mount / folder / name).read_text() for name in files).split()
                yield int(quota) / int(period)


def cpu_quota(root: Path = Path("/")) -> int | None:
    """In whole CPUs, rounded up; None if there is none."""
    try:
        return min((ceil(quota) for quota in _quotas(root) if quota > 0), default=None)
    except (OSError, ValueError):
        return None

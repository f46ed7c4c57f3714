"""How many CPUs and how much memory this process may really use."""

import math
import os
import re
from functools import cache
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def allowed_cpus() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, _cpu_quota())


def usable_memory() -> int:
    """Bytes that can still be allocated under the machine's, cgroup's and process's limits."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    room += [limit - used.rss for limit in _memory_caps()]
    if hasattr(process, "rlimit") and (space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(space - used.vms)
    return max(0, min(room))


def parse_size(size: int | float | str) -> int:
    """Bytes, from a number or from text such as ``"4GB"`` or ``"512 MiB"``."""
    match = re.fullmatch(r"([\d.]+(?:e\+?\d+)?)\s*([kmgt]?)(i?)b?", str(size).strip().lower())
    if not match:
        raise ValueError(f"memory_limit must be a number of bytes or like '4GB', not {size!r}")
    return int(float(match[1]) * (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " "))


@cache
def _memory_caps() -> list[int]:
    settings = _settings("", "memory.max") + _settings("memory", "memory.limit_in_bytes")
    return [int(text) for text in settings if text.isdigit()]


@cache
def _cpu_quota() -> int:
    first_version = zip(
        _settings("cpu", "cpu.cfs_quota_us"), _settings("cpu", "cpu.cfs_period_us"), strict=True
    )
    quotas = [*(text.split() for text in _settings("", "cpu.max")), *first_version]
    shares = [int(quota) / int(period) for quota, period in quotas if quota.isdigit()]
    return math.ceil(min(shares, default=1 << 20))


def _settings(controller: str, name: str) -> list[str]:
    """One setting of this process's cgroup and of each one above it."""
    membership = Path("/proc/self/cgroup")
    found = []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controller in controllers.split(","):
            relative = Path(group.lstrip("/"))
            files = [
                _CGROUPS / controller / level / name for level in (relative, *relative.parents)
            ]
            found += [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return found

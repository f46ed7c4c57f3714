"""Time simclust beside its peers: python -m benchmarks.speed [CASE ...]"""

import argparse
import os
import pkgutil
import time
import warnings
from collections.abc import Callable
from importlib import import_module

from threadpoolctl import threadpool_limits

from benchmarks import cases
from benchmarks.race import Race

REPEAT_SECONDS, LONG_SECONDS = 3, 15


def all_cases() -> dict[str, Callable[[float], Race]]:
    modules = (
        import_module(f"benchmarks.cases.{m.name}") for m in pkgutil.iter_modules(cases.__path__)
    )
    return {name: case for module in modules for name, case in module.CASES.items()}


def best_time(function: Callable[[], object]) -> float:
    """The best of up to five runs, which leaves out compilation; a long job runs once."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < (REPEAT_SECONDS if len(times) > 1 else LONG_SECONDS):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def run(name: str, race: Race, with_peers: bool) -> str:
    # Pinning limits both sides alike, child processes included. Only Linux offers it.
    cpus = sorted(os.sched_getaffinity(0))
    threads = len(cpus[: race.threads])
    os.sched_setaffinity(0, cpus[:threads])
    with threadpool_limits(threads):
        ours = best_time(race.ours)
        peers = {peer: best_time(job) for peer, job in race.peers.items() if with_peers}
    os.sched_setaffinity(0, cpus)
    row = f"| `{name}` | {race.job} | {threads} | {ours:.3g} s |"
    if not peers:
        missed = race.limit is not None and ours > race.limit
        return f"{row} | | {race.limit or ''} s{' (missed)' * missed} |"
    peer = min(peers, key=peers.__getitem__)
    ratio = peers[peer] / ours
    verdict = f"{race.target:.2g}×{' (missed)' * (ratio < race.target)}"
    return f"{row} {peer}, {peers[peer]:.3g} s | {ratio:.3g}× | {verdict} |"


def main() -> None:
    known = all_cases()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(known))
    parser.add_argument("--size", type=float, default=1, help="scale every input by this factor")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(
        "| Case | Job | Threads | simclust | Fastest peer | Ratio | Target |\n" + "| --- " * 7 + "|"
    )
    for name in arguments.cases or known:
        print(run(name, known[name](arguments.size), not arguments.no_peers), flush=True)


if __name__ == "__main__":
    main()

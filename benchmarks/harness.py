"""Timing two tools on one input, after checking that they give the same answer."""

import ctypes
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.inputs import Input

FSBENCH = [sys.executable, "-m", "fsbench"]
LAUNCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""
"""A child's peak memory starts from its parent's, so a small process stands between."""


class Timed(NamedTuple):
    """What a tool in another process returns: it timed itself."""

    seconds: float
    answer: Any
    megabytes: float = np.nan


class Row(NamedTuple):
    work: str
    data: Input
    peer: str
    ours: float
    theirs: float
    target: float
    """0 where no goal is set."""
    megabytes: float
    """How far our peak memory rose."""
    agreement: str

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def _memory(field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(work: Callable[[], Any], budget: float = 0.15) -> Timed:
    """The least time of some repeats. The first call warms up, and is the only one if it takes over two seconds."""
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would hide what this needs
    Path("/proc/self/clear_refs").write_text("5")
    before, times, began = _memory("VmRSS"), list[float](), time.perf_counter()
    while len(times) < 2 or (time.perf_counter() - began < times[0] + budget and len(times) < 50):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
        if isinstance(answer, Timed):
            return answer
        if times[0] > 2:
            break
    return Timed(min(times), answer, _memory("VmHWM") - before)


def same_ranking(scores: Any, order: Any) -> bool:
    """Whether a peer's order sorts our scores, whatever it does with ties."""
    return bool((np.diff(scores[order]) <= 1e-9).all())


def race(
    work: str,
    data: Input,
    peer: str,
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    same: Callable[[Any, Any], Any] | str = np.array_equal,
    target: float = 2,
) -> Row:
    """`same` compares the two answers, or says why they cannot be the same."""
    ours()  # compiles
    mine, other = measure(ours), measure(theirs)
    for _ in range(2):  # in turns, since a shared machine's speed drifts
        if mine.seconds < 0.2:
            mine = mine._replace(seconds=min(mine.seconds, measure(ours).seconds))
        if other.seconds < 0.2 and not np.isnan(other.megabytes):
            other = other._replace(seconds=min(other.seconds, measure(theirs).seconds))
    agreement = same if isinstance(same, str) else "same" if same(mine.answer, other.answer) else "DIFFERENT"
    return Row(work, data, peer, mine.seconds, other.seconds, target, mine.megabytes, agreement)


def command(words: list[str], **environment: str) -> Timed:
    """A whole process: its wall time, what it printed, and the peak memory of its largest process."""
    done = subprocess.run(
        [sys.executable, "-c", LAUNCH, *words], env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
    seconds, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return Timed(seconds, done.stdout, kilobytes / 1024)

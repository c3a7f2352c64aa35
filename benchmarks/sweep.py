"""Time every public op and layer beside PyTorch's, and list those that fall behind."""

import os

# These are read when NumPy and PyTorch load, so they come before the imports.
for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS":
    os.environ[variable] = "1"

import argparse  # noqa: E402
import gc  # noqa: E402
import re  # noqa: E402
import statistics  # noqa: E402
import time  # noqa: E402
import warnings  # noqa: E402

import torch  # noqa: E402

import minigrad  # noqa: E402
from benchmarks import measuring  # noqa: E402
from benchmarks.sweep_lines import lines, step_for  # noqa: E402

SIZES = {
    "small": 8,
    "realistic": 512,
    "tenfold": 1620,
}  # of a side, so the last has 10 times the elements
MOST_TIME, MOST_MEMORY, SMALL_BYTES = 5, 3, 20e6


def seconds(step):
    """The least CPU time of a call, over three batches of at least 5 ms."""
    step()
    best = float("inf")
    for _ in range(3):
        calls, start = 0, time.thread_time()
        while (spent := time.thread_time() - start) < 0.005:
            for _ in range(1 + calls // 4):
                step()
            calls += 1 + calls // 4
        best = min(best, spent / calls)
    return best


def measure(line, size):
    """Our time over PyTorch's, forward and then with backward; our microseconds; both peaks."""
    ratios, peaks = [], [0, 0]
    for backward in False, True:
        steps = [step_for(library, line, SIZES[size], backward) for library in (minigrad, torch)]
        if None not in steps:
            ours, theirs = map(seconds, steps)
            ratios.append(ours / theirs)
            if size == "tenfold":
                peaks = list(map(measuring.resident_peak, steps))
    return ratios, ours * 1e6, peaks


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the lines that match")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--all", action="store_true", help="also list the lines that keep up")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    gc.freeze()
    chosen = [line for line in lines() if re.search(args.pattern, line)]
    print("| Line | Size | Forward | With backward | Our µs | Peak MB, ours and PyTorch's |")
    print("|---|---|--:|--:|--:|--:|")
    summary = []
    for size in args.sizes:
        worst, behind = [], 0
        for line in chosen:
            ratios, micros, (ours, theirs) = measure(line, size)
            heavy = ours > max(SMALL_BYTES, MOST_MEMORY * theirs)
            worst.append(max(ratios))
            behind += heavy or worst[-1] > MOST_TIME
            if args.all or heavy or worst[-1] > MOST_TIME:
                times = " | ".join([*[f"{ratio:.1f}" for ratio in ratios], "-"][:2])
                memory = f"{ours / 1e6:.0f}, {theirs / 1e6:.0f}" if ours else "-"
                print(
                    f"| `{line.splitlines()[0]}` | {size} | {times} | {micros:.0f} | {memory} |",
                    flush=True,
                )
        summary.append(
            f"{size}: {behind} of {len(chosen)} behind; median {statistics.median(worst):.1f}"
        )
    print("", *summary, sep="\n")


if __name__ == "__main__":
    main()

"""Run the op table on the real CuPy with no GPU. Dtypes, shapes and errors must be the CPU's."""

import argparse
import os
import sys
import warnings

import minigrad
from tests import cupy_standin
from tests.cupy_wheel import mocked_cuda
from tests.optable import ROWS
from tests.optable.run import Run


def facts(call, device):
    """What happens, less the values: forward, and then backward."""
    run = Run(minigrad, call, device=device, mode="reverse")
    if run.error is not None:
        return run.error
    try:
        grads = [None if grad is None else (grad.shape, grad.dtype) for grad in run.gradients()]
    except Exception as error:
        return error
    return [(x.shape, x.dtype, x._base is not None) for x in run.tensors], grads


def reads_values(call):
    """Whether the host looks at values that a kernel computed, which here are all zero."""
    with cupy_standin.installed(), cupy_standin.watch() as log:
        facts(call, "cuda")
    return any(event.kind == "wait" for event in log)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.cupy_wheel.dry_run", description=__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth sample")
    parser.add_argument("--no-compile", action="store_true", help="skip NVRTC: far quicker")
    args = parser.parse_args()
    mocked_cuda.install()
    import cupy

    if args.no_compile:
        empty = cupy.cuda.function.Module()
        empty.load(b"")
        real = cupy.cuda.compiler._compile_module_with_cache
        # The names of templates, as in an integer matmul, are known only after compiling.
        cupy.cuda.compiler._compile_module_with_cache = lambda *args, **options: (
            real(*args, **options) if options.get("name_expressions") else empty
        )
    warnings.simplefilter("ignore")
    calls = [call for row in ROWS.values() for call in row.calls if call not in row.host_only]
    agree, by_value, faults = 0, 0, []
    for call in calls[:: args.every]:
        want, got = facts(call, "cpu"), facts(call, "cuda")
        if type(want) is type(got) and (isinstance(want, Exception) or want == got):
            agree += 1
        elif reads_values(call):
            by_value += 1
        else:
            faults.append(f"{call}\n    CPU: {want!r:.200}\n    GPU: {got!r:.200}")
    print(*faults, sep="\n")
    print(
        f"CuPy {cupy.__version__}: {agree} agree, {by_value} depend on values, {len(faults)} differ"
    )
    sys.stdout.flush()
    os._exit(bool(faults))  # at an ordinary exit CuPy would call the mocks after Python has gone


if __name__ == "__main__":
    main()

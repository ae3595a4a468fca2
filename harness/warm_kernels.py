#!/usr/bin/env python3
"""Whether long runs lose anything to the warm cache. Above 1, the warm start ends up faster."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import kernels

import jdk


def compare(name: str, room: str, arguments: argparse.Namespace) -> float:
    case, limit = kernels.command_of(name, room, arguments)

    def nanoseconds(*options: str) -> int:
        return kernels.measure(name, arguments.vm_home, [*arguments.vm_options, *options, *case], limit)[0]

    cache = [f"-XX:WarmCacheDir={Path(room, 'cache', name)}", "-XX:-WarmCacheInBackground"]
    cold = nanoseconds(*cache)  # from an empty folder, which its builder then fills
    warm = nanoseconds(*cache)
    print(f"{name:<24}{cold / 1e6:>12.2f}{warm / 1e6:>12.2f}{cold / warm:>9.3f}", flush=True)
    return cold / warm


def main() -> None:
    arguments = kernels.parse_arguments(__doc__)
    with tempfile.TemporaryDirectory(dir=jdk.scratch("kernels")) as room:
        kernels.build(room, arguments)
        print(f"{'case':<24}{'cold ms':>12}{'warm ms':>12}{'ratio':>9}")
        ratios = [compare(name, room, arguments) for name in arguments.names]
    print(f"geometric mean {statistics.geometric_mean(ratios):.3f}, worst {min(ratios):.3f}")


if __name__ == "__main__":
    try:
        main()
    except kernels.CaseFailed as failure:
        sys.exit(str(failure))

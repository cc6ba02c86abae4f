"""Lists the cases in tandem-bench's JSON files in which a peer is quicker than Tandem, the worst first."""

import argparse
from pathlib import Path

from results import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--below", type=float, default=0.95, help="the ratio that counts as a loss (0.95)")
    parser.add_argument(
        "--from-size", type=int, default=0, help="leave out matrices with fewer columns and rows"
    )
    options = parser.parse_args()

    compared = [
        (seconds / result.seconds["tandem"], peer, result)
        for result in read(options.files).results
        if "tandem" in result.seconds and max(result.m, result.n) >= options.from_size
        for peer, seconds in result.seconds.items()
        if peer not in ("tandem", "copy_rate")
    ]
    losses = sorted((each for each in compared if each[0] < options.below), key=lambda each: each[0])
    print("ratio peer     routine  opts        m       n  nrhs memory        ms")
    for ratio, peer, case in losses:
        shape = f"{case.m:7} {case.n:7} {case.nrhs or '-':>5}"
        name = f"{case.routine:8} {case.options or '-':5}"
        print(f"{ratio:5.2f} {peer:8} {name} {shape} {case.memory:6} {1e3 * case.seconds['tandem']:9.3f}")
    print(f"{len(losses)} of {len(compared)} comparisons are below {options.below}")


if __name__ == "__main__":
    main()

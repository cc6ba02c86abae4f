"""Reads the failures in the output of LAPACK's test programs, and tells Tandem's from the host LAPACK's."""

import math
import re
from typing import NamedTuple

FAR_WORSE = 10
"""How many times the host LAPACK's own ratio a shared failure may reach. Rounding moves a ratio by less."""

GOOD = re.compile(
    r"^All tests .* passed|passed the tests of the error exits|End of tests|Total time used|^$"
    r"|^Routines pass computational tests|^\w{3}: +NB =|^-+$"
)
MEASURED = re.compile(r"(?P<test>.*(?:(?:test|ratio).*=|result +\d+ is))(?P<ratio>.*)")
COUNTED = re.compile(r"^.*(tests failed|error messages)")


class Complaint(NamedTuple):
    line: str
    ratio: float = 0
    """Zero for a line without one, such as a heading."""


def ratio_in(text: str) -> float:
    """Fortran writes 0.1D+03, 0.1+103, or stars if a number does not fit. NaN counts as infinite."""
    number = re.match(r"\s*(\d*\.\d+)(?:[DE]?([-+]\d+))?", text)
    if number:
        return float(f"{number[1]}e{number[2] or 0}")
    return math.inf if re.match(r"\s*[-+]?(\*|NaN|Inf)", text) else 0


def complaints(output: str) -> dict[str, Complaint]:
    """The lines after the preamble that are not known to be good, under keys without measured values. Of
    several with one key, the worst stays."""
    body = re.split(r"Relative machine (?:\(double precision\) )?precision", output)[-1].splitlines()[1:]
    found: dict[str, Complaint] = {}
    path = ""
    for line in map(str.strip, body):
        if heading := re.match(r"[SDCZ][A-Z]{2}\b", line):
            path = heading[0]
        if GOOD.search(line):
            continue
        measured = MEASURED.fullmatch(line)
        key = path + " " + (measured["test"] if measured else COUNTED.sub(r"\1", line))
        complaint = Complaint(line, ratio_in(measured["ratio"]) if measured else 0)
        found[key] = max(found.get(key, complaint), complaint, key=lambda each: each.ratio)
    return found


def unexcused(found: dict[str, Complaint], without_tandem: dict[str, Complaint]) -> list[str]:
    """The lines that the host LAPACK does not have too, or has with a far smaller ratio."""
    lines = []
    for key, (line, ratio) in found.items():
        if key not in without_tandem:
            lines.append(line)
        elif ratio > FAR_WORSE * without_tandem[key].ratio:
            lines.append(f"{line} (without Tandem, {without_tandem[key].ratio:g})")
    return lines

"""The `tandem` script that pip installs. It hands its process over to the command in the package.

This module stands outside the package so that starting a program does not import NumPy.
"""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def original_environment() -> dict[bytes, bytes]:
    """The variables as they were before Python started, which sets LC_CTYPE in the C locale."""
    try:
        entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return dict(os.environb)
    pairs = (entry.partition(b"=") for entry in entries)
    return {name: value for name, equals, value in pairs if name and equals}


def main() -> NoReturn:
    # Python ignores these, and the user's program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = Path(__file__).parent / "tandem" / "tandem"
    os.execve(command, ["tandem", *sys.argv[1:]], original_environment())

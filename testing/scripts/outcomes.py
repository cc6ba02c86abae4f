"""The pytest plugin of linalg_suites.py: it chooses the tests, seeds them and records how they end."""

import hashlib
import json
import random
from pathlib import Path

import numpy as np
import pytest


def pytest_addoption(parser):
    parser.addoption("--outcomes", type=Path, help="the file that gets a line of JSON for each event")
    parser.addoption("--share", default="0/1", help="I/N: the Ith of N shares of the tests")
    parser.addoption("--only", type=Path, help="a file with the names of the tests to run, as a JSON list")
    parser.addoption("--plain-stacks", action="store_true", help="as in linalg_suites.py")


def name_of(item):
    """Such as scipy.linalg.tests.test_basic::TestSolve::test_simple, wherever the package is installed."""
    return f"{item.module.__name__}::{item.nodeid.split('::', 1)[1]}"


def hash_of(item):
    return int.from_bytes(hashlib.sha256(name_of(item).encode()).digest()[:4])


def record(item, outcome, detail=""):
    """The file is closed each time, so that it is complete after a crash."""
    with item.config.getoption("outcomes").open("a") as file:
        print(json.dumps([name_of(item), outcome, detail]), file=file)


def drop_strided_stacks(module):
    """NumPy gives LAPACK a compact copy, so these cases only repeat the calls of the others."""
    if module.__name__ == "numpy.linalg.tests.test_linalg":
        module.CASES[:] = [case for case in module.CASES if not {"generalized", "strided"} <= case.tags]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("plain_stacks"):
        for module in {item.module for item in items}:
            drop_strided_stacks(module)
    if only := config.getoption("only"):
        names = set(json.loads(only.read_text()))
        items[:] = [item for item in items if name_of(item) in names]
    else:
        # Not by position, which would keep giving a share the same one of a test's four precisions.
        share, shares = map(int, config.getoption("share").split("/"))
        items[:] = [item for item in items if hash_of(item) % shares == share]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    # A test that draws from the global generators gets the same numbers, whatever ran before it.
    random.seed(hash_of(item))
    np.random.seed(hash_of(item))
    record(item, "unfinished")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.when == "call" or not report.passed:
        record(item, report.outcome, report.longreprtext)

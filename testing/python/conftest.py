import pytest
import tandem

PLACES = {"sim": {"backend": "sim", "min_size": 0, "block": 8}, "cpu": {"backend": "cpu"}}


@pytest.fixture(params=PLACES)
def place(request):
    """Runs a test on the simulated device and on the CPU."""
    with tandem.options(**PLACES[request.param]):
        yield request.param


def pytest_addoption(parser):
    parser.addoption("--skip-status", type=int, default=0, help="the exit status if something was absent")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    if session.exitstatus == 0 and any("too large" not in str(report.longrepr) for report in skipped):
        session.exitstatus = session.config.getoption("skip_status")

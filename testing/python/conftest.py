import pytest
import tandem

PLACES = {"sim": {"backend": "sim", "min_size": 0, "block": 8}, "cpu": {"backend": "cpu"}}


@pytest.fixture(params=PLACES)
def place(request):
    """Runs a test on the simulated device and on the CPU."""
    with tandem.options(**PLACES[request.param]):
        yield request.param

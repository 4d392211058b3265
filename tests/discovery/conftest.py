import pytest

from tests.support import sample
from tests.support.engines import Stream


@pytest.fixture
def fresh(bundle, encoder):
    return lambda **options: Stream(bundle, encoder, **options)


@pytest.fixture
def stream(fresh):
    """An engine that has seen the sample."""
    stream = fresh()
    stream.feed(sample.traffic())
    return stream

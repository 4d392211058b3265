from contextlib import ExitStack

import pytest

from graphire_stream.contracts.settings import Settings
from graphire_stream.pipeline.monitor import Monitor
from graphire_stream.pipeline.spaces import Spaces
from graphire_stream.web.server import serving


@pytest.fixture
def serve(state):
    """Serve the sample's state, and return the URL."""
    with ExitStack() as stack:

        def start(**options):
            settings = Settings(state=state, port=0, **options)
            spaces = stack.enter_context(Spaces(settings, None)).open_stored()
            return stack.enter_context(serving(settings, Monitor(spaces), spaces, spaces.execute))

        yield start

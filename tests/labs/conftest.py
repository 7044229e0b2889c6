from functools import cache

import pytest

from verify.labs.catalogue import LABS


@pytest.fixture(scope="session")
def run():
    """Run a lab, and keep the result for the other tests."""
    return cache(lambda name, **values: LABS[name].run(**values))

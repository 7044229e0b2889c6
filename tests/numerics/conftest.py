import numpy as np
import pytest

from numerics import Mdp


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def wait_move():
    """Action 0 stays, paying 1 in state 0 and 2 in state 1. Action 1 switches state, paying 0."""
    return Mdp([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [[1, 0], [2, 0]], 0.9)


@pytest.fixture
def three_states():
    P = [[[0.7, 0.3, 0], [0.2, 0.5, 0.3]], [[0.1, 0.7, 0.2], [0, 0.4, 0.6]], [[0, 0.1, 0.9], [0, 0, 1]]]
    return Mdp(P, [[0.2, 0.3], [0.1, 0.6], [1, 1]], 0.9)


@pytest.fixture
def random_mdp(rng):
    """Draw P, r and a policy with the given leading axes."""

    def draw(*batch, S=3, A=2):
        pairs = (*batch, S, A)
        return rng.dirichlet(np.ones(S), pairs), rng.random(pairs), rng.dirichlet(np.ones(A), pairs[:-1])

    return draw


@pytest.fixture
def assert_mean():
    """Check that the mean over the first axis is within five standard errors of its target."""

    def check(samples, expected):
        error = np.abs(samples.mean(axis=0) - expected)
        assert np.all(error <= 5 * samples.std(axis=0) / np.sqrt(len(samples)) + 1e-9)

    return check

import pytest

from tests.lifecycle.support import Forge, Teammate


@pytest.fixture
def ann(remote):
    return Teammate.join(remote, "ann")


@pytest.fixture
def bob(remote, ann):
    return Teammate.join(remote, "bob")


@pytest.fixture
def forge(remote):
    return Forge(remote.clone("forge").path)

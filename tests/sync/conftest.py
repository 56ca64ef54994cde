import pytest

from tekmemo_git.sync.exchange import sync


@pytest.fixture
def team(remote):
    """Two clones that share one record, `first`."""
    ann, bob = remote.clone("ann"), remote.clone("bob")
    ann.remember("The first decision, which everyone has.", id="first", tags=["a", "b"])
    for clone in (ann, bob):
        sync(clone.workspace())
    return ann, bob

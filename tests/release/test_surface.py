from tests.release.surface import surface
from tests.support import PROJECT


def test_all_that_was_released_is_still_there(tmp_path):
    released = (PROJECT / "tests/fixtures/surface-v1.txt").read_text().splitlines()
    assert sorted(set(released) - surface(tmp_path)) == []

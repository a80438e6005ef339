import pytest

from tests.support.pure_debates import Reviewers


@pytest.fixture
def reviewers(tmp_path):
    return Reviewers(tmp_path / "data")

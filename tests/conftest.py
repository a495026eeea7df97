import pytest

pytest.register_assert_rewrite("project", "remote_checks", "bot_checks")
from project import Project  # noqa: E402


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "repo")

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent / "support"))
pytest.register_assert_rewrite("project", "remote_checks", "bot_checks")
from project import Project  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of `make test`, and run by `make test-sanitized`")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "repo")

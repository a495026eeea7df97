import pytest
from fake_forge import FakeForge


@pytest.fixture(params=["github", "gitlab"])
def forge(request, project):
    forge = FakeForge(request.param, project)
    yield forge
    forge.stop()

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from fake_forge import FakeForge


@pytest.fixture(params=["github", "gitlab"])
def forge(request, project):
    forge = FakeForge(request.param, project)
    yield forge
    forge.stop()


def pytest_configure(config):
    """Precompiles GoogleTest's header, which is most of a scratch project's build. GCC passes over the result where
    its flags differ, and other compilers always do."""
    if hasattr(config, "workerinput"):
        return
    directory = Path(tempfile.mkdtemp(prefix="unskip-headers-"))
    config.add_cleanup(lambda: shutil.rmtree(directory))
    variants = directory / "gtest/gtest.h.gch"
    variants.mkdir(parents=True)
    (directory / "all.h").write_text("#include <gtest/gtest.h>\n")
    compilers = [
        subprocess.Popen(["g++", f"-std={name}", "-x", "c++-header", directory / "all.h", "-o", variants / name])
        for name in ("c++17", "gnu++17")
    ]
    assert [compiler.wait() for compiler in compilers] == [0, 0]
    (directory / "gtest/gtest.h").write_text("#include_next <gtest/gtest.h>\n")
    os.environ["CPLUS_INCLUDE_PATH"] = str(directory)

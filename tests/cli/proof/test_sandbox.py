"""A trial cannot harm the user."""
import ctypes
import shutil
import tempfile
from pathlib import Path

import pytest
from proofs import named, outcomes

CREATE_RULESET, VERSION = 444, 1
HAS_LANDLOCK = ctypes.CDLL(None).syscall(CREATE_RULESET, None, 0, VERSION) > 0


@pytest.fixture
def elsewhere():
    """A directory outside /tmp."""
    path = Path(tempfile.mkdtemp(dir="/var/tmp"))
    yield path
    shutil.rmtree(path)


def test_tests_have_a_home_of_their_own_and_leave_tracked_files_alone(project):
    (project.outside / "precious").write_text("1")
    project.write("golden.txt", "1")
    project.gtest(
        """
        #include <fstream>
        static std::string In(const char* variable) { return getenv(variable) + std::string("/precious"); }
        TEST(S, DISABLED_Clears) { remove(In("HOME").c_str()); remove(In("XDG_CONFIG_HOME").c_str()); EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_Loads) { EXPECT_TRUE(std::ifstream(testing::TempDir() + "/model").good()); }
        TEST(S, Saves) { EXPECT_TRUE(std::ofstream(testing::TempDir() + "/model").good()); }
        TEST(S, DISABLED_Touches) {
          EXPECT_TRUE(std::ofstream(getenv("UNSKIP_SOURCE_DIR") + std::string("/golden.txt")) << 1);
        }
        """.replace("std::ofstream(getenv", "std::ofstream(\n            getenv")
    )
    tmp = project.outside / "tmp"
    tmp.mkdir()
    found = project.findings("fix", env={"TMPDIR": str(tmp), "TEST_TMPDIR": str(tmp)})
    assert outcomes(found) == {"S.Clears": "stale", "S.Loads": "alone open", "S.Touches": "alone open"}
    assert "writes to the tracked file golden.txt" in named(found, "S.Touches")["reason"]
    assert (project.outside / "precious").exists() and not list(tmp.iterdir())


@pytest.mark.skipif(not HAS_LANDLOCK, reason="the kernel has no Landlock")
def test_tests_write_only_where_they_may(project, elsewhere):
    for name in ("open", "closed"):
        (elsewhere / name).mkdir()
        project.mend(name, script=f"set -e; touch {elsewhere}/{name}/file; : >/dev/null; mkdir -p $HOME/a; touch b")
    project.models("open", "closed")
    project.config["targets"][0]["writable"] = ["{env:CACHE}/open"]
    project.config["builds"][0]["check"] = f"! touch {elsewhere}/closed/file"
    project.reconfigure()
    found = project.findings("fix", env={"CACHE": str(elsewhere)})
    assert outcomes(found) == {"open": "stale", "closed": "needed"}
    assert [path.parent.name for path in elsewhere.glob("*/*")] == ["open"]

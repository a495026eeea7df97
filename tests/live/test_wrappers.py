from pathlib import Path

import pytest


def test_valgrind_is_a_target_of_its_own(project):
    project.gtest(
        """
        TEST(S, DISABLED_Clean) { Check(0); }
        TEST(S, DISABLED_WritesPastTheEnd) {
          volatile int size = 4;
          volatile char* bytes = static_cast<char*>(calloc(size, 1));
          bytes[size] = 1;
          Check(0);
        }
        """,
        policy={"repeats": 2},
        targets=[{"name": "native"}, {"name": "valgrind", "wrapper": ["valgrind", "-q", "--error-exitcode=1"]}],
    )
    found = project.findings("fix")
    assert [f["verdict"] for f in found] == ["stale", "needed"]
    assert [e["result"] for e in found[1]["evidence"]] == ["passed", "failed"]


@pytest.mark.skipif(Path("/proc/sys/fs/binfmt_misc/qemu-aarch64").exists(), reason="with binfmt, the re-exec works")
def test_a_death_test_that_passes_falsely_under_qemu(project):
    project.gtest(
        """
        TEST(S, DISABLED_DoesNotDie) {
          GTEST_FLAG_SET(death_test_style, "threadsafe");
          EXPECT_DEATH(Check(0), "");
        }
        TEST(S, DISABLED_UnsignedChar) { EXPECT_EQ(static_cast<int>(static_cast<char>(-1)), 255); }
        """
    )
    project.configure(
        'G=/usr/src/googletest/googletest; aarch64-linux-gnu-g++ -static -I$G -I$G/include t.cc '
        '$G/src/gtest-all.cc $G/src/gtest_main.cc -o "$UNSKIP_BUILD_DIR/unit"',
        project.config["suites"],
        [{"name": "arm", "wrapper": ["qemu-aarch64"]}],
    )
    found = project.findings("verify")
    assert [f["verdict"] for f in found] == ["unproven", "stale"] and "death test" in found[0]["reason"]

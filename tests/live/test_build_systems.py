"""Debian's Bazel, which is given local copies of the rules that it would download, and MPICH."""
import pytest
from bazel import bazel_without_downloads
from systems import MAIN, cmake, save, source, verdicts_by_file


@pytest.fixture
def offline(project):
    return bazel_without_downloads(project)


def test_bazel(project, offline):
    project.write("WORKSPACE", 'workspace(name = "demo")\n')
    project.write(".bazelrc", "build --nosandbox_debug\n")
    project.write("unloadable/BUILD", 'load("//:missing.bzl", "x")\n')
    project.write(
        "t/BUILD",
        """
        GTEST = ["-lgtest_main", "-lgtest"]
        config_setting(name = "optimised", values = {"compilation_mode": "opt"})
        filegroup(name = "headers", srcs = ["cases.h"])
        cc_library(name = "cases", hdrs = [":headers"])
        cc_test(name = "expanded", srcs = ["a.cc"], deps = [":cases"], data = ["three.txt"], linkopts = GTEST,
                args = ["'a b'", "$(location three.txt)"], env = {"FILE": "$(rootpath three.txt)"})
        cc_test(name = "plain", srcs = ["b.cc"] + select({":optimised": ["opt.cc"], "//conditions:default": []}),
                args = ["'a b' c"], env = {"A": "1"}, linkopts = GTEST)
        constraint_setting(name = "chip")
        constraint_value(name = "npu", constraint_setting = ":chip")
        cc_test(name = "incompatible", srcs = ["npu.cc"], linkopts = GTEST, target_compatible_with = [":npu"])
        cc_test(name = "without_findings", srcs = ["c.cc"])
        """,
    )
    project.write("t/three.txt", "3")
    project.write("t/a.cc", '#include "t/cases.h"\n')
    project.write("t/c.cc", "#error it holds no finding\n")
    source(
        project,
        "t/cases.h",
        MAIN
        + """
TEST(S, On) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Same) {
  EXPECT_EQ(arguments, "a b|t/three.txt|");
  EXPECT_EQ(Word(Env("FILE")) + Word(Env("TEST_SRCDIR") + "/demo/t/three.txt"), "33");
  EXPECT_EQ(Word(Env("TEST_TMPDIR") + "/left"), "");
  EXPECT_TRUE(std::ofstream(Env("TEST_TMPDIR") + "/left") << "behind");
}
""",
    )
    source(
        project,
        "t/b.cc",
        MAIN
        + """
TEST(S, On) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Same) { EXPECT_EQ(1, 2); }
TEST(S, DISABLED_Good) { EXPECT_EQ(arguments + Env("A"), "a b|c|1"); }
""",
    )
    source(project, "t/opt.cc", "TEST(S, DISABLED_Optimised) { EXPECT_EQ(1, 1); }\n")
    source(project, "t/npu.cc", "TEST(S, DISABLED_Npu) { EXPECT_EQ(1, 1); }\n")
    save(project)
    assert verdicts_by_file(project, "fix", "--option=--copt=-Wall", *offline) == {
        ("t/cases.h", "S.Same"): "stale",
        ("t/b.cc", "S.Same"): "needed",
        ("t/b.cc", "S.Good"): "stale",
        ("t/opt.cc", "S.Optimised"): "unproven",
        ("t/npu.cc", "S.Npu"): "unproven",
    }
    assert "DISABLED_" not in project.cleaned("t/cases.h") and project.git("status", "--porcelain") == ""


def test_bazel_without_a_dependency(project, offline):
    project.write("WORKSPACE", "")
    project.write("BUILD", 'cc_test(name = "t", srcs = ["t.cc"], deps = ["@sdk//:sdk"])\n')
    source(project, "t.cc")
    save(project)
    message = project.unskip("verify", *offline, status=3).stderr
    assert "@sdk" in message and "--option --override_repository" in message and "system: bazel" in message


def test_a_test_under_mpiexec_passes_only_if_every_rank_does(project):
    cmake(
        project,
        """
        program(unit t.cc)
        add_test(NAME unit COMMAND mpiexec.mpich -launcher fork -hosts 127.0.0.1 -n 2 $<TARGET_FILE:unit>)
        set_tests_properties(unit PROPERTIES ENVIRONMENT UCX_TLS=self,sm)
        """,
    )
    source(
        project,
        "t.cc",
        """
        #include <mpi.h>
        static int rank, size;
        TEST(Ring, On) { EXPECT_EQ(size, 2); }
        TEST(Ring, DISABLED_Both) { EXPECT_EQ(size, 2); }
        TEST(Ring, DISABLED_First) { EXPECT_NE(rank, 0); }
        TEST(Ring, DISABLED_Second) { EXPECT_NE(rank, 1); }
        int main(int argc, char** argv) {
          MPI_Init(&argc, &argv);
          testing::InitGoogleTest(&argc, argv);
          MPI_Comm_rank(MPI_COMM_WORLD, &rank);
          MPI_Comm_size(MPI_COMM_WORLD, &size);
          const int status = RUN_ALL_TESTS();
          MPI_Finalize();
          return rank == 0 ? status : 0;
        }
        """,
    )
    save(project)
    findings = project.by_name("verify", "--option=-DCMAKE_CXX_COMPILER=mpicxx.mpich")
    assert {name: finding["verdict"] for name, finding in findings.items()} == {
        "Ring.Both": "stale",
        "Ring.First": "needed",
        "Ring.Second": "needed",
    }
    assert "on rank 1" in str(findings["Ring.Second"])

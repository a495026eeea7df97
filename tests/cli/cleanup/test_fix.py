import json
import time

import pytest
from project import GTEST_PREAMBLE, ROOT, UNSKIP, Project, dedent


def test_commits_leave_the_users_state_alone(project):
    project.write("ä b.cc", GTEST_PREAMBLE + "TEST(B, DISABLED_B) { Check(0); }\n").chmod(0o755)
    project.gtest("TEST(S, DISABLED_A) { Check(0); }\n", commit={"sign_off": True})
    project.write("staged.txt", "x")
    project.git("add", "staged.txt")
    project.write("t.cc", "work in progress")
    state = [(project.path / name).read_bytes() for name in (".git/index", ".git/HEAD", "t.cc", "ä b.cc")]

    assert "Made 2 commits" in project.unskip("fix").stdout
    assert [(project.path / name).read_bytes() for name in (".git/index", ".git/HEAD", "t.cc", "ä b.cc")] == state
    assert project.git("log", "--format=%s", "main..unskip/cleanup").splitlines() == [
        "Remove 1 stale workaround in ä b.cc",
        "Remove 1 stale workaround in t.cc",
    ]
    message = project.git("log", "-1", "--format=%B", "unskip/cleanup")
    assert "Enable B.B\n  a: passed 3 of 3" in message and message.endswith("Signed-off-by: Tester <tester@localhost>")
    assert project.git("log", "-1", "--format=%(trailers:key=Unskip-Removed)", "unskip/cleanup").endswith(
        "%C3%A4%20b.cc"
    )
    assert project.git("diff", "--summary", "main", "unskip/cleanup") == ""

    tip = project.git("rev-parse", "unskip/cleanup")
    assert "Nothing to do" in project.unskip("fix").stdout and project.git("rev-parse", "unskip/cleanup") == tip
    project.git("reset", "-q", "--hard")
    project.git("apply", input=project.unskip("fix", "--dry-run").raw)
    assert project.git("diff", "unskip/cleanup") == ""


def test_it_replaces_only_its_own_commits(project):
    project.models("a", "b", mended=["a"])
    project.unskip("fix")
    project.mend("b")
    project.commit("the base moves")
    project.unskip("fix")
    assert project.git("rev-parse", "unskip/cleanup^") == project.git("rev-parse", "main")
    assert '"differs"' not in project.cleaned("models.cc")

    for amend in ([], ["--amend"]):
        project.git("checkout", "-q", "-B", "mine", "unskip/cleanup")
        project.write("note", "mine")
        project.git("add", "note")
        project.git("commit", "-q", *amend, *(["--no-edit"] if amend else ["-m", "mine"]))
        tip = project.git("rev-parse", "HEAD")
        project.git("checkout", "-q", "main")
        assert "will not overwrite" in project.unskip("fix", "--branch", "mine", status=2).stderr
        assert project.git("rev-parse", "mine") == tip
    project.git("checkout", "-q", "-B", "mine", "unskip/cleanup")
    reworded = "My own words\n\n" + project.git("log", "-1", "--format=%B")
    project.git("commit", "-q", "--amend", "-m", reworded, env={"GIT_COMMITTER_DATE": f"{int(time.time()) + 60} +0000"})
    project.git("checkout", "-q", "main")
    assert "will not overwrite" in project.unskip("fix", "--branch", "mine", status=2).stderr
    assert "is checked out" in project.unskip("fix", "--branch", "main", status=2).stderr
    assert "not a valid branch" in project.unskip("fix", "--branch", "a..b", status=2).stderr
    project.git("merge", "-q", "unskip/cleanup")
    assert "Nothing to do" in project.unskip("fix").stdout


def test_a_failed_build_shows_its_log_and_commits_nothing(project):
    project.models("a", mended=["a"])
    project.write("models.cc", project.read("models.cc") + "#error the SDK is missing\n")
    project.commit()
    assert "the SDK is missing" in project.unskip("fix", status=3).stderr
    assert project.git("branch", "--list", "unskip/*") == ""


def test_the_confirming_build_drops_what_breaks_its_neighbours(project):
    project.write("api.h", "void Strict(double error, QDQTolerance tolerance);\n")
    project.gtest(
        """
        #include "api.h"
        static bool spoiled;
        TEST(S, DISABLED_Spoils) { spoiled = true; Check(0); }
        TEST(S, DISABLED_Fine) { Check(0); }
        TEST(S, Neighbour) { EXPECT_FALSE(spoiled); }
        TEST(S, FailedBefore) { Check(1); }
        TEST(S, NoDefault) { Strict(0, QDQTolerance(0.1f)); }
        void Strict(double error, QDQTolerance tolerance) { Check(error, tolerance); }
        """
    )
    found = project.by_name("fix")
    assert [f["verdict"] for f in found.values()] == ["unproven", "stale", "stale"]
    assert "confirming run failed on a: S.Neighbour" in found["S.Spoils"]["reason"]
    assert project.cleaned("t.cc") == project.read("t.cc").replace("DISABLED_Fine", "Fine").replace("(0.1f)", "()")
    assert project.builds() == 3


def test_annotate(project):
    project.models(
        mended=["c"],
        entries="""\
  // These next 3 fail with QNN 2.17.
  broken_tests.insert({"a", "x"});
  broken_tests.insert({"b", "x"});
  broken_tests.insert({"c", "x"});
  // Hangs since QNN 2.22. Still fails on QNN SDK 2.28.2.
  broken_tests.insert({"d", "x"});
""",
    )
    project.mend("b", script=r"echo 'flaky on Windows, see C:\'; exit 1")
    project.reconfigure(targets=[{**project.config["targets"][0], "identify": "echo QNN $VERSION, v79"}])
    for version in ("2.35.0", "2.36.0"):
        project.unskip("fix", "--annotate", env={"VERSION": version})
        project.git("merge", "-q", "unskip/cleanup")
        assert f"""\
  // These next 3 fail with QNN 2.17.
  // Still fails on QNN SDK {version}: result differs
  broken_tests.insert({{"a", "x"}});
  // Still fails on QNN SDK {version}: flaky on Windows, see C:
  broken_tests.insert({{"b", "x"}});
  // Hangs since QNN 2.22. Still fails on QNN SDK {version}.
""" in project.read(
            "models.cc"
        )
        assert "Nothing to do" in project.unskip("fix", "--annotate", env={"VERSION": version}).stdout
    assert [(f["sdk_version"], f["platforms"]) for f in project.findings("scan")] == [("2.17", [])] * 2 + [("2.22", [])]


def test_annotate_without_an_sdk(project):
    project.models("a")
    project.mend("a", script="echo 'café ≠ cafe??/'; exit 1")
    for identify, where in ((None, "a"), ("echo libfoo 1.2, fast", "a with libfoo 1.2")):
        if identify:
            project.reconfigure(targets=[{**project.config["targets"][0], "identify": identify}])
        project.unskip("fix", "--annotate")
        project.git("merge", "-q", "unskip/cleanup")
        lines = [line for line in project.read("models.cc").splitlines() if "//" in line]
        assert lines == [f"  // Still fails on the target {where}: café ≠ cafe??"]
    assert [(f["sdk_version"], f["platforms"]) for f in project.findings("scan")] == [(None, [])]
    project.mend("a")
    project.unskip("fix")
    assert "Still fails" not in project.cleaned("models.cc")


def test_signed_commits(project):
    key = project.outside / "key"
    project.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    (project.outside / "signers").write_text("tester@localhost " + key.with_suffix(".pub").read_text())
    for name, value in {
        "gpg.format": "ssh",
        "user.signingkey": key,
        "gpg.ssh.allowedSignersFile": project.outside / "signers",
    }.items():
        project.git("config", name, value)
    project.models("a", mended=["a"], commit={"sign": True})
    project.unskip("fix")
    assert project.git("log", "-1", "--format=%G?", "unskip/cleanup") == "G"


def test_commits_signed_by_a_key_that_an_agent_holds(project):
    key = project.outside / "key"
    project.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    project.models("a", mended=["a"], commit={"sign": True})
    project.git("config", "gpg.format", "ssh")
    project.git("config", "user.signingkey", "key::" + key.with_suffix(".pub").read_text().strip())
    project.run("ssh-agent", "sh", "-c", 'ssh-add "$0" && "$1" fix', key, UNSKIP)
    assert "BEGIN SSH SIGNATURE" in project.git("cat-file", "commit", "unskip/cleanup")


def test_on_an_arm_machine_the_demo_emulates_x86(tmp_path):
    project = Project(tmp_path / "demo", git=False)
    project.program("uname", "#!/bin/sh\necho aarch64\n")
    planner = project.program("planner", f"#!/bin/sh\n{UNSKIP} verify --plan && exit 9\n")
    plan = project.run("sh", ROOT / "fixtures/demo.sh", planner, project.path, status=9).stdout
    assert '"$UNSKIP_BUILD_DIR" CXX=x86_64-linux-gnu-g++\n' in plan and plan.count("CXX=") == 2
    assert "wrapper: [qemu-x86_64]\n    identify: 'qemu-x86_64 " in project.read(".unskip.yaml")


@pytest.mark.slow
def test_the_demo(tmp_path):
    project = Project(tmp_path / "demo", git=False)
    project.share_objects()
    shown = project.run("sh", ROOT / "fixtures/demo.sh", UNSKIP, project.path)
    assert "total                 8        1        5        1        2        2       19" in shown.stdout
    first_sweep = shown.stderr.partition("building x86 as it stands")[0]
    assert [first_sweep.count(f"building {name} with the cleanup") for name in ("x86", "arm")] == [1, 1]
    assert "Switch off Pool.Max:" in shown.stdout and "List maxpool:" in shown.stdout
    assert "Loosen 0.004f in Gemm.Tall" in shown.stdout and "same bytes as before the quarantine" in shown.stdout
    assert "PointwiseNegative: it fails without the workaround on aarch64:" in shown.stdout
    assert dedent("""
        #if defined(__aarch64__)
        // Still fails on this target only: aarch64
        TEST(Conv, DISABLED_PointwiseNegative) {
        #else
        TEST(Conv, PointwiseNegative) {
        #endif
        """) in project.cleaned("tests/conv_test.cc")

    # Each commit builds, and passes on both targets.
    builds = {"x86": ([], []), "arm": (["CXX=aarch64-linux-gnu-g++"], ["qemu-aarch64"])}
    for commit in project.git("rev-list", "--reverse", "main..unskip/cleanup").split():
        project.git("checkout", "-q", commit)
        for name, (flags, wrapper) in builds.items():
            project.run("make", "-j2", f"OUT={tmp_path / name}", *flags)
            assert "[  PASSED  ]" in project.run(*wrapper, tmp_path / name / "unit_tests").stdout
            project.run(*wrapper, tmp_path / name / "run_model", "npu")

    # Under the older SDK, every workaround was true.
    project.git("checkout", "-q", "main^")
    assert json.loads(project.unskip("fix", "--dry-run", "--format", "json").stdout)["diff"] == ""

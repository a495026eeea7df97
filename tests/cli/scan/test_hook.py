import pytest

PLAIN = "// Tests the bias.\nTEST(S, A) {\n  Run(1);\n}\n"
BARE = PLAIN.replace(" A)", " DISABLED_A)")
TOLERANT = "TEST(S, A) {\n  // Needs a higher tolerance on HTP.\n  Run(1, QDQTolerance(0.01f));\n}\n"
HEADING = "// Disabled the Norm tests due to a bug in QNN 2.42, see #123.\n\n"
OLD_BUG = "// Tests a bug of QNN SDK 2.25.\n"
SUBJECT = "// Tests a workaround. This workaround pads the rows.\n"


def on(name):
    return f"TEST(S, {name}) {{\n  Run(1);\n}}\n\n"


def off(name):
    return on(f"DISABLED_{name}")


def staged(project, before, after):
    project.write("t.cc", before)
    project.commit()
    project.write("t.cc", after)
    project.git("add", "-A")
    return project.unskip("hook", status=None)


@pytest.mark.parametrize(
    "before, after, complaint",
    [
        (PLAIN, BARE, "is new and gives no reason"),
        (
            PLAIN.replace("Tests the bias.", "The bias is per column."),
            BARE.replace("Tests the bias.", "The bias is per column."),
            "gives no reason",
        ),
        (PLAIN, "// unskip: keep\n" + BARE, "gives no reason"),
        (PLAIN, "// Fails on HTP.\n" + BARE, None),
        (PLAIN, "// Waiting for the vendor's answer\n" + BARE, None),
        (PLAIN, PLAIN.replace("Run(1)", "GTEST_SKIP(); Run(1)"), "skip is new"),
        (PLAIN, PLAIN.replace("Run(1)", 'GTEST_SKIP() << "wrong sums"; Run(1)'), None),
        (PLAIN, PLAIN.replace("(1)", "(1, QDQTolerance(0.01f))"), "tolerance is new"),
        (PLAIN, PLAIN.replace("(1)", "(1, QDQTolerance(0.001f), FloatNear(1e-3))"), None),
        (TOLERANT, TOLERANT.replace("0.01f", "0.02f"), "loosened from 0.01f to 0.02f without a new reason"),
        (TOLERANT, TOLERANT.replace("1, QDQTolerance(0.01f", "2, QDQTolerance(0.02f"), "loosened"),
        (TOLERANT, TOLERANT.replace("0.01f", "0.02f").replace("HTP.", "HTP.\n  // Worse again with QNN 2.35."), None),
        (TOLERANT, TOLERANT.replace("0.01f", "0.005f"), None),
        ("auto m = FloatNear(1e-5);\n", "auto m = FloatNear(1e-2);\n", "loosened"),
        (BARE, "\n\n" + BARE.replace("Run(1)", "Run(2)"), None),
        (BARE, BARE.replace("_A)", "_Renamed)"), None),
        (BARE, BARE + BARE.replace("_A)", "_Copy)"), "DISABLED_Copy"),
        (BARE, BARE.replace("_A)", "_Renamed)").replace("Run(1)", "Run(1, 2)"), None),
        (off("WideInputU8U8"), off("WideInputU8").replace("Run(1)", "Other<int>(x, y)"), None),
        (off("Wide1") + on("Wide2"), on("Wide1") + off("Wide2").replace("(1)", "(2)"), "DISABLED_Wide2"),
        (off("Wide"), "TEST(S, DISABLED_Pool) { Check<float>(kernel, stride); }\n", "DISABLED_Pool"),
        ("", "// Upsample with nearest mode.\n" + off("A"), "gives no reason"),
        ("", "// Needs a newer driver.\n" + off("A"), None),
        (PLAIN, "// Ask the driver team\n" + BARE, None),
        ("", OLD_BUG + off("A"), None),
        (OLD_BUG + on("A"), OLD_BUG + off("A"), "gives no reason"),
        (OLD_BUG + on("A"), OLD_BUG + on("A") + OLD_BUG + off("B"), "gives no reason"),
        ("// Crashes.\n" + off("A"), "// Crashes.\n" + off("A") + "// Crashes.\n" + off("B"), None),
        (SUBJECT + on("A"), SUBJECT + on("A") + SUBJECT + off("B"), "gives no reason"),
        (PLAIN, PLAIN.replace("(1);", "(1,\n      QDQTolerance(0.01f));  // abs err"), "gives no reason"),
        (PLAIN, PLAIN.replace("  Run(1)", "  // All dynamic inputs\n  Run(1, QDQTolerance(0.01f))"), "gives no reason"),
        (PLAIN, PLAIN.replace("(1);", "(1,\n      QDQTolerance(0.01f));  // The device computes in fp16."), None),
        (PLAIN, PLAIN.replace("  Run(1)", "  Half();  // So we relax it.\n  Run(1, QDQTolerance(0.01f))"), None),
        (on("A") + on("B"), HEADING + off("A") + off("B"), None),
        (on("A") + on("B"), HEADING + on("A") + off("B"), None),
        (HEADING + off("A") + on("B"), HEADING + off("A") + off("B"), None),
        (HEADING + on("A") + on("B"), HEADING + on("A") + off("B"), "DISABLED_B"),
        ("", "// Re-enable tests once the driver is mended.\n" + off("A") + off("B"), None),
        ("", "// Crashes.\n" + off("A") + off("B"), "DISABLED_B"),
        ("", HEADING + off("A") + "// Pooling\n\n" + on("B") + off("C"), "DISABLED_C"),
    ],
)
def test_check(project, before, after, complaint):
    done = staged(project, before, after)
    assert done.returncode == bool(complaint), done.stdout
    assert (complaint in done.stdout) if complaint else done.stdout == ""


@pytest.mark.parametrize(
    "require, comment, complaint",
    [
        (["sdk_version"], "Fails.", "names no SDK version"),
        (["issue"], "Fails at index #3 on QNN 2.35.", "links no issue"),
        (["sdk_version", "issue"], "Fails on QNN 2.35, see https://example.org/1", None),
        (["issue"], "Fails: AISW-12", None),
    ],
)
def test_require_and_the_example_that_would_pass(project, require, comment, complaint):
    project.write(".unskip.yaml", f"hook: {{require: {require}}}\n")
    done = staged(project, PLAIN, f"// {comment}\n{BARE}")
    assert done.returncode == bool(complaint) and (complaint or "") in done.stdout
    if complaint:
        assert "| TEST(S, DISABLED_A) {" in done.stdout
        assert staged(project, PLAIN, done.stdout.splitlines()[-1].strip() + "\n" + BARE).returncode == 0


def test_a_heading_can_name_the_version_and_the_issue(project):
    project.write(".unskip.yaml", "hook: {require: [sdk_version, issue]}\n")
    assert staged(project, "", HEADING + off("A") + off("B")).returncode == 0


def test_ways_to_commit(project):
    def commits(*words):
        return project.run("git", "commit", "-qm", "x", *words, status=None).returncode == 0

    project.unskip("hook", "--install")
    project.write("t.cc", BARE)
    project.git("add", "t.cc")
    assert not commits(), "a first commit"
    project.write("t.cc", PLAIN)
    assert not commits(), "only the working tree is mended"
    project.write("other.txt", "x")
    project.git("add", "other.txt")
    assert commits("other.txt") and commits("-a")
    project.write("t.cc", BARE)
    assert not commits("-a") and not commits("t.cc") and commits("--allow-empty")

    project.git("checkout", "-q", "-b", "side")
    assert commits("-a", "--no-verify")
    project.git("checkout", "-q", "main")
    project.git("merge", "--no-ff", "--no-commit", "side")
    assert commits(), "a merge brings nothing new"
    project.git("mv", "t.cc", "moved ä.cc")
    assert commits()
    project.git("update-index", "--split-index")
    project.write("new.cc", BARE.replace("Run(1)", "Run(5)").replace("_A", "_B"))
    project.git("add", "-N", "new.cc")
    assert commits("--allow-empty") and not commits("-a")


@pytest.mark.parametrize(
    "existing", ["#!/bin/sh\ntouch \"ran-$(basename \"$0\")\"\n", "#!/usr/bin/perl\nopen F, '>ran-pre-commit';\n"]
)
def test_install_respects_hooks_path_and_an_existing_hook(project, existing):
    project.git("config", "core.hooksPath", "my hooks")
    project.write("my hooks/pre-commit", existing).chmod(0o755)
    (project.path / "sub").mkdir()
    project.unskip("hook", "--install", cwd=project.path / "sub")
    assert "already" in project.unskip("hook", "--install").stdout
    project.commit()
    assert (project.path / "ran-pre-commit").exists()
    project.write("t.cc", BARE)
    project.git("add", "t.cc")
    assert "gives no reason" in project.run("git", "commit", "-m", "x", status=1).stderr


def test_no_libclang_without_a_candidate(project):
    project.env["UNSKIP_LIBCLANG"] = "/nonexistent/libclang.so"
    assert staged(project, BARE, PLAIN).returncode == 0
    assert staged(project, PLAIN, "#if DISABLED_CACHE\n// No cache.\n#else\nvoid Fill();\n#endif\n").returncode == 0
    assert staged(project, PLAIN, "TEST(S, A) { OWN_GTEST_SKIP(); }\n").returncode == 0
    assert "cannot load libclang" in staged(project, PLAIN, BARE).stderr


def test_scan_and_hook_run_nothing_from_the_repository(project):
    trap = project.program("trap", f"#!/bin/sh\ntouch {project.outside}/ran\n")
    project.configure(
        str(trap), [{"name": "s", "runner": "gtest", "command": [str(trap)]}], [{"name": "a", "identify": str(trap)}]
    )
    project.write(".gitattributes", "*.cc filter=x diff=x\n")
    staged(project, PLAIN, BARE)
    for name in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external", "core.pager"):
        project.git("config", name, trap)
    project.unskip("hook", status=1)
    project.unskip("scan", "--since", "HEAD", status=1)
    project.unskip("scan", "--history")
    assert not (project.outside / "ran").exists()


def test_since(project):
    project.write("old.cc", BARE)
    project.commit()
    project.git("checkout", "-q", "-b", "topic")
    project.write("t.cc", BARE.replace("_A", "_New").replace("(1)", "(2)"))
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("rm", "-q", "old.cc")
    project.commit()
    project.git("checkout", "-q", "topic")
    assert list(project.by_name("scan", "--since", "main", status=1)) == ["S.New"]
    assert project.findings("scan", "--since", "HEAD") == []
    assert "names no commit" in project.unskip("scan", "--since", "nope", status=2).stderr


def test_a_range_that_pre_commit_names_is_checked(project):
    project.write("t.cc", PLAIN)
    first = project.commit()
    project.write("t.cc", BARE)
    second = project.commit()
    project.write("u.cc", "// Fails on HTP.\nTEST(S, DISABLED_B) { Run(2); }\n")
    project.commit()

    def check(start, status):
        return project.unskip("hook", env={"PRE_COMMIT_FROM_REF": start, "PRE_COMMIT_TO_REF": "HEAD"}, status=status)

    assert "gives no reason" in check(first, 1).stdout
    assert check(second, 0).stdout == ""
    assert "nowhere" in check("nowhere", 2).stderr


def test_install_outlives_generated_stubs(project):
    def generate():
        project.write(".husky/_/h", 'sh -e "$(dirname "$0")/../$(basename "$0")"\n')
        project.write(".husky/_/pre-commit", '#!/bin/sh\n. "$(dirname "$0")/h"\n').chmod(0o755)

    generate()
    project.write(".husky/pre-commit", "touch ran; exit\n")
    project.git("config", "core.hooksPath", ".husky/_")
    project.unskip("hook", "--install")
    generate()
    project.commit()
    assert (project.path / "ran").exists()
    project.write("t.cc", BARE)
    project.git("add", "t.cc")
    assert "gives no reason" in project.run("git", "commit", "-m", "x", status=1).stderr

    project.write("made/.gitignore", "*\n")
    project.git("config", "core.hooksPath", "made")
    assert "looks generated" in project.unskip("hook", "--install").stdout

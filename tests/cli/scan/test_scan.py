import json
import os

import pytest
import yaml
from project import ROOT, Project

EXAMPLES = [
    (rule, example, kind == "match")
    for pack in sorted((ROOT / "rules").glob("*.yaml"))
    for rule in yaml.safe_load(pack.read_text()).get("rules", [])
    for kind in ("match", "ignore")
    for example in rule["examples"][kind]
]


@pytest.mark.parametrize("rule, example, matches", EXAMPLES, ids=[rule["id"] for rule, _, _ in EXAMPLES])
def test_rule_example(project, rule, example, matches):
    project.write(rule.get("files", ["t.cc"])[0].lstrip("*"), example + "\n")
    assert [f["rule"] for f in project.findings("scan")] == ([rule["id"]] if matches else [])


@pytest.mark.parametrize("head", ["void SetUp() override", "void SetUp() noexcept final", "auto SetUp() -> void"])
@pytest.mark.parametrize(
    "body", ["if (!Has()) { GTEST_SKIP(); }", "for (Api a : missing) { GTEST_SKIP(); }", "{ if (a) { GTEST_SKIP(); } }"]
)
def test_a_capability_check_is_no_finding_when_it_is_the_whole_body(project, head, body):
    project.write("t.cc", f"class S : public Test {{\n  {head} {{ {body} }}\n}};\nTEST_F(S, DISABLED_A) {{}}\n")
    assert [f["rule"] for f in project.findings("scan")] == ["gtest/disabled"]


def test_text_output(tmp_path):
    project = Project(tmp_path / "plain", git=False)
    project.write("größe test.cc", "// Fails on QNN SDK 2.17.\nTEST(Gemm, DISABLED_Bias) { Run(); }\n")
    assert project.unskip("scan").stdout.replace(project.findings("scan")[0]["id"], "ID") == (
        "größe test.cc:2:12: disabled-test: Gemm.DISABLED_Bias (SDK 2.17) [ID]\n"
        "    2 | TEST(Gemm, DISABLED_Bias) { Run(); }\n"
        "      |            ^\n\n"
        "                  total\ndisabled-test         1\ntotal                 1\n"
    )


def test_guards_comment_and_enclosing_test(project):
    project.write(
        "t.cc",
        """
        TEST_F(Htp, Conv) {
        #if defined(_WIN32)
          Run(13);
        #elif A > 1
          Run(13,
              // Needs 0.5% tolerance on Linux since QNN v2.13
              QDQTolerance(0.005f));
        #endif
        }
        void List(std::string provider_name) {
          if (provider_name == "qnn") {
        #ifndef X
            broken_tests->insert(
                {"gemm", "differs "
                         "a lot", {"opset9"}});
        #endif
          } else if (provider_name == "dml") broken_tests->insert({"conv", "hangs"});
        }
        """,
    )
    fields = ("kind", "line", "column", "name", "test", "value", "guards", "providers", "comment", "stated_reason")
    assert [tuple(f[key] for key in fields) for f in project.findings("scan")] == [
        (
            "tolerance",
            7,
            20,
            "Htp.Conv",
            "Htp.Conv",
            0.005,
            ["!(defined(_WIN32))", "A > 1"],
            [],
            "Needs 0.5% tolerance on Linux since QNN v2.13",
            None,
        ),
        (
            "broken-test",
            14,
            10,
            "gemm",
            None,
            None,
            ["!defined(X)", 'provider_name == "qnn"'],
            ["qnn"],
            None,
            "differs a lot",
        ),
        ("broken-test", 17, 60, "conv", None, None, ['provider_name == "dml"'], ["dml"], None, "hangs"),
    ]


@pytest.mark.parametrize(
    "comment, version, platforms",
    [
        ("Fails on QNN SDK 2.17.", "2.17", []),
        ("Fails on QNN v2.13", "2.13", []),
        ("since Qnn 2.34 it differs", "2.34", []),
        ("Crashes with QAIRT 2.33", "2.33", []),
        ("Broken in the 2.42 SDK", "2.42", []),
        ("Fails since QNN 2.28.0.241029", "2.28.0.241029", []),
        ("Fails with QNN SDK 2.24 to 2.27", "2.24", []),
        ("Result differs with 2.34", "2.34", []),
        ("Fails with QNN SDK 2.22. Still fails on QNN SDK 2.28.2.", "2.22", []),
        ("Hangs. Still fails on QNN SDK 2.28.", None, []),
        ("Segfault, will be fixed by QNN 2.36", None, []),
        ("Works on QNN 2.19, fails on QNN 2.21", "2.21", []),
        ("Fails: 0.833333 from 2.66667", None, []),
        ("Fails with ONNX==1.19.0", None, []),
        ("Fails with QNN 2.66667", None, []),
        ("On Linux it fails", None, ["linux"]),
        ("Fails on Windows x64", None, ["windows x86_64"]),
        ("Fails on ARM64 Windows", None, ["windows arm64"]),
        ("Fails on WoS", None, ["windows arm64"]),
        ("Fails on v79 and v81", None, ["v79", "v81"]),
        ("Fails on Linux. Works on Windows ARM64.", None, ["linux"]),
        ("Passes on Linux but fails on Android", None, ["android"]),
        ("Fails with overlapping windows", None, []),
        ("Test the Linux loader", None, []),
        ("Fails under valgrind", None, ["valgrind"]),
        ("Fails on Windows\u00a0x64 with QNN\u00a02.17", "2.17", ["windows x86_64"]),
    ],
)
def test_versions_and_platforms(project, comment, version, platforms):
    project.write("t.cc", f"// {comment}\nTEST(S, DISABLED_A) {{ Run(); }}\n")
    [finding] = project.findings("scan")
    assert (finding["sdk_version"], finding["platforms"]) == (version, platforms)


def test_no_break_spaces_in_a_reason(project):
    project.write("t.cc", 'TEST(S, A) { GTEST_SKIP() << "fails on Windows\u00a0x64 with QNN\u00a02.17"; Run(); }')
    [skip] = project.findings("scan")
    assert (skip["sdk_version"], skip["platforms"]) == ("2.17", ["windows x86_64"])


@pytest.mark.parametrize(
    "comment, name, held",
    [
        ("unskip: keep old boards", "A", True),
        ("Too slow for CI.", "A", True),
        ("Run this manually.", "A", True),
        ("", "GemmBenchmark", True),
        ("", "gemm_speed", True),
        ("", "GenerateTable", True),
        ("Fails on QNN 2.17.", "Speedometer", False),
        ("It generates a bad access.", "A", False),
        ("", "InitWithPerfMode", False),
        ("", "GenerateSpeech", False),
        ("", "ManualFlush", False),
        ("", "generate_golden_files", True),
        ("", "CheckManual", True),
        ("This test is too expensive for CI.", "A", True),
        ("Generates the golden files.", "A", True),
    ],
)
def test_held_on_purpose(project, comment, name, held):
    project.write("t.cc", f"// {comment}\nTEST(S, DISABLED_{name}) {{ Run(); }}\n")
    assert bool(project.findings("scan")[0]["hold"]) == held


def test_group_comment_reaches_only_its_members(project):
    project.write(
        "t.cc",
        """
        void List() {
          // These next 2 fail with QNN 2.22.
          broken_tests->insert({"a", "x"});
          // unskip: keep for the demo
          broken_tests->insert({"b", "x"});
          broken_tests->insert({"c", "x"});
        }
        """,
    )
    assert [(f["sdk_version"], bool(f["hold"])) for f in project.findings("scan")] == [
        ("2.22", False),
        ("2.22", True),
        (None, False),
    ]


def test_ids_survive_moves_formatting_and_values(project):
    project.write("t.cc", "TEST(S, DISABLED_A) { Run(1, QDQTolerance(0.01f)); Run(2, QDQTolerance(0.01f)); }\n")
    before = [f["id"] for f in project.findings("scan")]
    project.write("t.cc", "\n\nTEST(S,\n DISABLED_A) {\n Run(1);\n Run( 2,\n QDQTolerance(0.02f) ); }\n")
    assert [f["id"] for f in project.findings("scan")] == [before[0], before[2]]


def test_ids_never_change(project):
    """They are stored in ledgers, trailers and pull requests."""
    project.write(
        "t.cc",
        'TEST(S, DISABLED_A) { GTEST_SKIP(); Run(1, QDQTolerance(0.01f)); }\n'
        'void F() { broken_tests->insert({"a", "x"}); }\n',
    )
    assert [f["id"] for f in project.findings("scan")] == [
        "2b8ec5fd25ae",
        "4be1d67280af",
        "8c6164b274bf",
        "7d5e75fecb6d",
    ]


def test_ignored_excluded_linked_and_nested_files(project):
    for name in ("a.cc", "out/b.cc", "out/tracked.cc", "gen.cc", "third_party/c.cc", "nested/d.cc", "notes.txt"):
        project.write(name, "TEST(S, DISABLED_A) {}\n")
    project.write(".gitignore", "out/\ngen.cc\n")
    project.write(".unskip.yaml", 'exclude: ["third_party/*"]\n')
    project.git("add", "-f", "out/tracked.cc")
    project.git("init", "-q", "nested")
    os.symlink("a.cc", project.path / "link.cc")
    os.symlink(".", project.path / "loop")
    os.mkfifo(project.path / "pipe.cc")
    assert [f["file"] for f in project.findings("scan")] == ["a.cc", "out/tracked.cc"]
    assert [f["file"] for f in project.findings("scan", "gen.cc", "gen.cc")] == ["gen.cc"]
    assert [f["file"] for f in project.findings("scan", ".", cwd=project.path / "out")] == ["out/tracked.cc"]
    assert len(project.findings("-C", project.path, "scan", cwd="/")) == 2
    assert len(project.findings("scan", project.path, cwd=project.outside)) == 2
    assert "nothing" in project.unskip("scan", "nothing", status=2).stderr


@pytest.mark.parametrize(
    "damage, place", [("void F() { G(; }", "1:16"), ("}", "1:1"), ("#endif", "1:1"), ("#if X", "1:1")]
)
def test_unbalanced_source_warns_and_the_scan_goes_on(project, damage, place):
    project.write("a.cc", damage + "\nTEST(S, DISABLED_A) { Run(); }\n")
    project.write("b.cc", "TEST(S, DISABLED_B) { Run(); }\n/* never closed")
    project.write("c.cc", "TEST(S, DISABLED_C) { Run(); }\n")
    done = project.unskip("scan", "--format", "json", "-j1")
    assert f"a.cc:{place}: warning: unbalanced" in done.stderr and "b.cc:2:1: warning" in done.stderr
    assert [f["name"][-1] for f in json.loads(done.stdout)["findings"]] == ["A", "B", "C"]
    assert "unbalanced" in project.unskip("edit", "a.cc:2", status=2).stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda b: b.replace(b"\n", b"\r\n"),
        lambda b: b.replace(b"\n", b"\r"),
        lambda b: b"\xef\xbb\xbf" + b,
        bytes.rstrip,
        lambda b: b + b"// caf\xe9\n",
        lambda b: b.replace(b"\n", b" \t\n"),
    ],
)
def test_files_as_people_save_them(project, save):
    source = (
        b"#ifdef A\n// Fails on Linux with QNN 2.17\nTEST(S, DISABLED_A) {\n#else\nTEST(S, A) {\n#endif\n"
        b"#if B\n// Crashes.\n#else\n Run();\n#endif\n}\n"
    )
    project.write("t.cc", source)
    clean = project.findings("scan")
    project.write("t.cc", save(source))
    assert project.findings("scan") == clean and len(clean) == 2


def test_output_is_the_same_for_any_number_of_threads(project):
    for i in range(60):
        project.write(f"d{i % 7}/t{i}.cc", f"TEST(S, DISABLED_A{i}) {{ Run(); }}\n" + 'R"x(' * (i % 9 == 0))
    runs = {(done.stdout, done.stderr) for done in (project.unskip("scan", "-j", n) for n in (1, 2, 16))}
    assert len(runs) == 1 and "total                60" in runs.pop()[0]


def test_a_users_own_pack(project):
    project.write(".unskip.yaml", "rules: [ours.yaml]\n")
    project.write(
        "ours.yaml",
        """
        version: 1
        rules:
          - {id: ours/near, match: argument, name: CheckNear, position: 3, default: 1e-6}
          - {id: ours/skip, match: skip, name: KNOWN_FAILURE}
        """,
    )
    project.write("t.cc", 'TEST(S, DISABLED_A) {\n  KNOWN_FAILURE("x");\n  CheckNear(a, b, 1e-2);\n}\n')
    assert [f["rule"] for f in project.findings("scan")] == ["ours/skip", "ours/near"]
    project.unskip("edit", "t.cc:2", "t.cc:3")
    assert project.read("t.cc") == "TEST(S, DISABLED_A) {\n  CheckNear(a, b);\n}\n"


def test_filters(project):
    project.write(
        "t.cc",
        "// Fails on QNN 2.17.1\nTEST(S, DISABLED_A) {}\nTEST(S, DISABLED_Speed) {}\n"
        "TEST(S, C) { Run(QDQTolerance(0.1f)); }\n",
    )
    assert list(project.by_name("scan", "--kind", "tolerance,skip")) == ["S.C"]
    assert list(project.by_name("scan", "--sdk-version", "2.17")) == ["S.A"]
    assert list(project.by_name("scan", "--verdict", "held")) == ["S.Speed"]
    assert "disabled-test" in project.unskip("scan", "--kind", "nope", status=2).stderr


@pytest.mark.parametrize("pattern", [r"X(\w)\1", r"(X)(o)\2", r"X(o)(?1)", r"(?x) X oo # twice", r"X\Qoo"])
def test_patterns_keep_their_meaning_beside_others(project, pattern):
    packs = {"a.yaml": "Y(y)", "b.yaml": pattern}
    project.write(".unskip.yaml", "rules: [a.yaml, b.yaml]\n")
    for name, text in packs.items():
        rule = {"id": name, "match": "skip", "name": "Xoo" if text == pattern else "Yy", "trigger": text}
        project.write(name, yaml.safe_dump({"rules": [rule], "words": {"on_purpose": text}}))
    project.write("t.cc", 'TEST(S, A) { Xoo("see Xoo"); Run(); }\n' + "int padding;\n" * 40)
    [skip] = project.findings("scan")
    assert (skip["rule"], skip["hold"]) == ("b.yaml", 'it is off on purpose: its reason says "Xoo"')


@pytest.mark.parametrize(
    "comment, held",
    [
        ("Odd sizes work but disabled because they take the portable path.", True),
        ("This passes, but is skipped because another test covers it.", True),
        ("This passes, but is disabled because it crashes on the farm.", False),
        ("It used to work but is disabled because of the new driver.", False),
        ("Works on Linux but disabled because of the Windows driver.", False),
    ],
)
def test_a_test_that_is_off_although_it_is_known_to_pass_is_held(project, comment, held):
    project.write("t.cc", f"// {comment}\nTEST(S, DISABLED_A) {{ Run(); }}\n")
    [finding] = project.findings("scan")
    assert bool(finding["hold"]) == held


def test_an_unknown_macro_with_a_disabled_name_gets_one_warning(project):
    project.write(
        "t.cc",
        """
        class Safe { FRIEND_TEST(S, DISABLED_A); };
        TEST(S, DISABLED_A) { Run(SETTING(DISABLED_BY_POLICY)); }
        CO_TEST(S, DISABLED_B) { Run(); }
        CO_TEST(S, DISABLED_C) { Run(); }
        """,
    )
    assert project.unskip("scan").stderr.splitlines() == [
        "t.cc:3: warning: CO_TEST may declare a disabled test; name it under `tests` in a rule pack, as in "
        "`tests: [{macros: [CO_TEST], suite: 1, name: 2, by_line: true}]`"
    ]
    project.unskip("edit", "t.cc:2")
    project.write("own.yaml", "version: 1\ntests: [{macros: [CO_TEST], suite: 1, name: 2}]\n")
    project.write(".unskip.yaml", "version: 1\nrules: [gtest, own.yaml]\n")
    assert list(project.by_name("scan")) == ["S.B", "S.C"] and project.unskip("scan").stderr == ""

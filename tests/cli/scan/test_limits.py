import json
import resource

import pytest
from project import SANITIZED

FINDING = "TEST(S, DISABLED_A) {}\n"


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if not SANITIZED:  # AddressSanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


@pytest.mark.parametrize(
    "content, cause",
    [
        (lambda: FINDING.encode() + b" " * (16 << 20), "larger than 16 MiB"),
        (lambda: FINDING.encode() + b"(" * 1_000_000, "nest deeper than 256"),
        (lambda: FINDING.encode() + b"#if A\n" * 100_000, "nest deeper than 256"),
        (lambda: FINDING.encode("utf-16"), "UTF-16"),
    ],
    ids=["size", "brackets", "conditionals", "utf-16"],
)
def test_a_skipped_source_is_reported(project, content, cause):
    project.write("big.cc", content())
    project.write("t.cc", FINDING)
    done = project.unskip("scan", "--format", "json", "-j2", preexec_fn=capped)
    assert "big.cc: warning: skipped" in done.stderr and cause in done.stderr
    assert [f["file"] for f in json.loads(done.stdout)["findings"]] == ["t.cc"]


def test_pattern_work(project):
    project.write(".unskip.yaml", "rules: [ours.yaml]\n")
    project.write("ours.yaml", "rules: [{id: slow, match: skip, name: X, trigger: '(a+)+\\d'}]\n")
    project.write("t.cc", "a" * 60 + " 1")
    assert "t.cc: warning: not fully scanned" in project.unskip("scan", "-j2", preexec_fn=capped).stderr


@pytest.mark.parametrize(
    "content, count",
    [
        ("// Fails.\n" * 50_000 + FINDING, 1),
        ("const char* qnn_disabled_tests[] = {" + "".join(f'"m{i}",' for i in range(30_000)) + "};", 30_000),
        ("void F() { Row rows[] = {" + "{1, QDQTolerance(0.1f)}," * 20_000 + "}; }", 20_000),
        ("TEST(S, A) {" + "GTEST_SKIP();" * 10_000 + "}", 10_000),
        ("#if A\n/* x " * 200 + "*/" + " /**/" * 100_000, 0),
    ],
    ids=["comment", "one line", "table", "skips", "open comments"],
)
def test_large_but_allowed(project, content, count):
    project.write("t.cc", content)
    assert len(project.findings("scan", "-j2", preexec_fn=capped)) == count


def test_a_configuration_that_is_too_large(project):
    project.write(".unskip.yaml", "#" * (2 << 20))
    assert "at most 1 MiB" in project.unskip("scan", status=2).stderr
    project.write(".unskip.yaml", "exclude: " + "[" * 200_000)
    assert "nest" in project.unskip("scan", status=2, preexec_fn=capped).stderr

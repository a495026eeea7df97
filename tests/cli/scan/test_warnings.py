"""What a scan cannot read, it says; of vendored code it says nothing."""
import resource

import pytest
from project import SANITIZED

PATCH = '--- a/t.cc\n+++ b/t.cc\n@@ -1,2 +1,3 @@\n void f() {\n+  broken_tests->insert({"b", "bad"});\n }\n'
CONTEXT = '*** a/t.cc\n--- b/t.cc\n***************\n*** 1 ****\n--- 1,2 ----\n+ broken_tests->insert({"b", "bad"});\n'
FAILING_READ = """
int g_file_get_contents(const char *path, char **text, unsigned long *length, void **error) {
  void g_set_error_literal(void **, unsigned, int, const char *);
  g_set_error_literal(error, 1, 0, "Input/output error");
  return 0;
}
"""
TEST = "TEST(A, DISABLED_B) {}\n"


def warned(project, *words):
    return [line.split(":")[0] for line in project.unskip("scan", *words).stderr.splitlines()]


def test_files_that_cannot_be_read_as_they_are(project):
    project.write("bom.patch", b"\xef\xbb\xbf" + PATCH.encode())
    project.write("context.patch", CONTEXT)
    project.write("wide.cc", TEST.encode("utf-16-le"))
    project.write("wide.ps1", "unit --gtest_filter=-A.B\n".encode("utf-16"))
    project.write("wide_and_plain.ps1", "unit\n".encode("utf-16"))
    assert [finding["file"] for finding in project.findings("scan")] == ["bom.patch"]
    assert warned(project) == ["context.patch", "wide.cc", "wide.ps1"]


def test_an_unknown_framework_is_named_once(project):
    for name in "ab":
        project.write(f"tests/{name}.c", '#include "unity.h"\nvoid f(void) { TEST_IGNORE(); }\n')
    project.write("tests/c.c", "int main(void) { g_test_init(0, 0, 0); }\n")
    project.write("tests/d.c", "#include <glib.h>\nint community;\n")
    unity, glib = project.unskip("scan").stderr.splitlines()
    assert "tests/a.c: warning: its tests use Unity" in unity and "and 1 more file" in unity and "GLib" in glib


def test_vendored_code_gets_no_warning_unless_it_is_asked_for(project):
    for directory in ("own", "third_party/timer"):
        project.write(f"{directory}/t_test.cc", "#include <gtest/gtest.h>\nTIMER_CASE(Clock, DISABLED_Tick) {}\n")
    project.write("third_party/timer/wide.cc", TEST.encode("utf-16"))
    assert warned(project) == ["own/t_test.cc"]
    assert len(warned(project, "third_party/timer")) == 2


def test_tests_under_one_platforms_if_are_shown_as_one(project):
    project.write("t.cc", "// A compiler bug.\n#ifndef _MSC_VER\nTEST(S, A) {}\nTEST(S, B) {}\n#endif\n" + TEST)
    text = project.unskip("scan").stdout
    assert text.count("disabled-test: ") == 2 and "as are: S.B [" in text
    assert "it is off only where `!defined(_MSC_VER)` on line 2 is false" in text


@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer reserves terabytes")
def test_many_threads_under_a_limit_on_memory(project):
    for index in range(300):
        project.write(f"d{index // 4}/t{index}_test.cc", TEST)

    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    assert len(project.findings("scan", "-j64", preexec_fn=capped)) == 300


def test_a_header_that_could_not_be_read_is_read_again(project):
    """A library that is loaded first makes one open fail, as a network file system may."""
    project.write("test_util.h", "#define FLAKY(name) DISABLED_##name\n")
    project.write("a_test.cc", '#include "test_util.h"\nTEST(A, FLAKY(B)) {}\n')
    project.write("../fail.c", FAILING_READ)
    project.run("gcc", "-shared", "-fPIC", "../fail.c", "-o", "../fail.so")
    env = {"LD_PRELOAD": str(project.outside / "fail.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert "test_util.h: warning: " in project.unskip("scan", env=env).stderr
    assert len(project.findings("scan")) == 1

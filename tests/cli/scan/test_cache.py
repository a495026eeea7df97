"""A scan with the cache says what a scan without it says."""
import os
import random
import shutil
import time

import pytest
from project import ROOT, UNSKIP

NO_LIBCLANG = {"UNSKIP_LIBCLANG": "/nonexistent/libclang.so"}
PASTER = "#define OFF(name) DISABLED_##name\n"


def output(project, *words, **options):
    done = project.unskip("scan", "--format", "json", *words, **options)
    return done.stdout, done.stderr


def names(project, *words):
    """Also checks the result against that of no cache, and that the next scan has nothing to lex."""
    found = [finding["name"] for finding in project.findings("scan", *words)]
    assert output(project, *words, env=NO_LIBCLANG) == output(project, "--no-cache", *words)
    return found


def cache_files(project):
    return list((project.outside / "cache/unskip/scans").glob("*"))


def replace_quietly(path, old, new):
    """In place, and with the same size and modification time."""
    before = path.stat()
    text = path.read_text().replace(old, new)
    with open(path, "r+") as file:
        file.write(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_every_format_is_the_same_from_the_cache(project):
    shutil.copytree(ROOT / "fixtures/tinyq", project.path / "tinyq")
    project.write("test/macros.h", PASTER + "void Near(float x, QDQTolerance t = QDQTolerance(0.01f));\n")
    project.write("test/a.cc", '#include "macros.h"\nTEST(S, OFF(A)) {}\nTEST(S, B) { Run(QDQTolerance(kWide)); }\n')
    project.write("test/b.cc", b"// Fails \xff on QNN 2.17, and is flaky.\r\nTEST(S, DISABLED_C) {\r\n")
    project.write("test/wide.cc", "TEST(S, DISABLED_D) {}".encode("utf-16"))
    project.write("test/mark.cc", "int x; // unskip: keep it\n")
    project.write("CMakeLists.txt", "set_tests_properties(slow PROPERTIES DISABLED TRUE)\n")
    for name in "xy":
        project.write(f"test/{name}.cc", "void f() {\n" + '  broken_tests.insert({"m", "differs"});\n' * 2 + "}\n")
    project.commit()
    first = project.findings("scan")
    assert [f["masked_by"] for f in first if f["name"] == "m"] == ["test/x.cc:3"] + ["test/x.cc:2"] * 3
    assert {"S.DISABLED_A", "slow"} <= {finding["name"] for finding in first}
    assert output(project)[1].count("warning") == 3
    for words, env in [
        *((["--format", name], NO_LIBCLANG) for name in ("text", "json", "sarif")),
        *((["--format", name], {}) for name in ("markdown", "html")),
        (["--history"], {}),
        (["--since", "HEAD"], {}),
    ]:
        cached, plain = project.unskip("scan", *words, env=env), project.unskip("scan", "--no-cache", *words)
        assert (cached.stdout, cached.stderr) == (plain.stdout, plain.stderr), words
    assert project.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("age", [0, pytest.param(3.2, marks=pytest.mark.slow)])
def test_a_change_that_keeps_size_and_time_is_seen(project, age):
    source = project.write("a.cc", "TEST(S, DISABLED_A) {}\n")
    other = project.write("b.cc", "TEST(S, XISABLED_B) {}\n")
    header = project.write("test_macros.h", PASTER.replace("OFF", "OUT"))
    project.write("c.cc", '#include "test_macros.h"\nTEST(S, OFF(C)) {}\n')
    time.sleep(age)
    assert names(project) == ["S.DISABLED_A"]
    replace_quietly(source, "_A", "_Z")
    replace_quietly(other, "XIS", "DIS")
    replace_quietly(header, "OUT", "OFF")
    assert names(project) == ["S.DISABLED_Z", "S.DISABLED_B", "S.DISABLED_C"]


def test_headers_that_change_come_and_go(project):
    project.write("test/unit/a.cc", '#include "outer.h"\nTEST(S, OFF(A)) {}\n')
    project.write("test/outer.h", '#include "inner.h"\n#include "outer.h"\n')
    assert names(project, "test/unit") == []
    inner = project.write("test/inner.h", '#include "outer.h"\n' + PASTER)
    assert names(project, "test/unit") == ["S.DISABLED_A"]
    nearer = project.write("test/unit/outer.h", "\n")
    assert names(project, "test/unit") == []
    nearer.unlink()
    assert names(project, "test/unit") == ["S.DISABLED_A"]
    inner.write_text("\n")
    names(project, "test/inner.h")
    assert names(project, "test/unit") == []


def test_headers_that_include_each_other_teach_alike(project):
    for own, other in ("ab", "ba"):
        project.write(f"test/{own}.h", f'#include "{other}.h"\n' + PASTER.replace("OFF", f"OFF_{own}"))
        project.write(f"test/{own}.cc", f'#include "{own}.h"\nTEST(S, OFF_{other}({own})) {{}}\n')
    assert names(project) == ["S.DISABLED_a", "S.DISABLED_b"]


def test_only_what_changed_is_read_again(project):
    for name in "ab":
        project.write(f"{name}/macros.h", PASTER if name == "a" else "\n")
        project.write(f"{name}/test.cc", '#include "macros.h"\nTEST(S, OFF(A)) {}\n')
    assert names(project) == ["S.DISABLED_A"]
    project.write("b/macros.h", "int x;\n")
    project.write("b/new.cc", "int y;\n")
    assert project.findings("scan", "b", env=NO_LIBCLANG) == []
    assert len(project.findings("scan", env=NO_LIBCLANG)) == 1

    project.write("a/test.cc", "TEST(S, DISABLED_B) {}\n")
    assert "cannot load libclang" in project.unskip("scan", env=NO_LIBCLANG, status=3).stderr
    assert names(project) == ["S.DISABLED_B"]


def test_files_that_are_moved_ignored_or_deleted(project):
    path = project.write("a.cc", "TEST(S, DISABLED_A) {}\n")
    names(project)
    path = path.rename(project.path / "b.cc")
    assert [finding["file"] for finding in project.findings("scan")] == ["b.cc"]
    project.write(".gitignore", "b.cc\n")
    assert names(project) == [] and names(project, "b.cc") == ["S.DISABLED_A"]
    path.unlink()
    assert names(project) == [] and b"DISABLED_A" not in cache_files(project)[0].read_bytes()


def test_rules_configuration_and_the_program_count(project):
    project.write("a.cc", "TEST(S, DISABLED_A) {}\n// Fails on Zed 3.1.\nTEST(S, OFF_B) {}\nTEST(S, OUT_C) {}\n")
    assert names(project) == ["S.DISABLED_A"]
    pack = project.write("own.yaml", "rules: [{id: own, match: test-name, prefix: OFF_, trigger: OFF_}]\n")
    project.write(".unskip.yaml", "rules: [own.yaml]\n")
    assert names(project) == ["S.OFF_B"] and not project.findings("scan")[0]["sdk_version"]
    project.write(".unskip.yaml", "rules: [own.yaml]\nsdk: {names: [Zed]}\n")
    assert project.findings("scan")[0]["sdk_version"] == "3.1"
    replace_quietly(pack, "OFF_", "OUT_")
    assert names(project) == ["S.OUT_C"]

    program = project.outside / "unskip"
    shutil.copy(UNSKIP, program)
    project.run(program, "scan")
    project.run(program, "scan", env=NO_LIBCLANG)
    shutil.copy2(program, project.outside / "next")
    (project.outside / "next").rename(program)
    project.run(program, "scan", env=NO_LIBCLANG, status=3)


def test_a_damaged_or_unwritable_cache_costs_only_time(project):
    project.write("a.cc", "// Fails.\nTEST(S, DISABLED_A) {}\n")
    expected = output(project)
    [file] = cache_files(project)
    good = file.read_bytes()
    assert file.stat().st_mode & 0o077 == 0
    noise = random.Random(1).randbytes(len(good))
    for bad in [b"", good[:5], good[:-1], good + b"x", good.replace(b"Fails", b"Works"), good[:8] + noise[8:]]:
        file.write_bytes(bad)
        assert output(project) == expected and output(project, env=NO_LIBCLANG) == expected
    file.unlink()
    os.mkfifo(file)
    assert output(project) == expected
    file.unlink()
    file.mkdir()
    assert output(project) == expected
    assert output(project, env={"XDG_CACHE_HOME": str(project.path / "a.cc")}) == expected


def test_scans_at_the_same_time(project):
    project.write("a.cc", "".join(f"TEST(S, DISABLED_T{i}) {{}}\n" for i in range(300)))
    runs = [project.start("scan", "--format", "json") for _ in range(4)]
    assert {run.communicate() for run in runs} == {output(project, "--no-cache")} == {output(project)}


def test_no_cache_neither_reads_nor_writes_it(project):
    project.write("a.cc", "TEST(S, DISABLED_A) {}\n")
    project.unskip("scan", "--no-cache")
    assert not (project.outside / "cache").exists()
    project.unskip("scan")
    project.unskip("scan", "--no-cache", env=NO_LIBCLANG, status=3)


def test_caches_of_a_month_ago_make_room(project):
    project.write("a.cc", "int x;\n")
    for name, days in (("old", 31), ("recent", 29)):
        path = project.write(project.outside / "cache/unskip/scans" / name, "")
        os.utime(path, (time.time() - days * 86400,) * 2)
    project.unskip("scan")
    assert len(cache_files(project)) == 2 and path.exists()

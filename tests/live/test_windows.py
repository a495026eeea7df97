"""Programs for Windows: a MinGW build swept under Wine, and the probes as clang-cl reads them."""
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from project import ROOT, Project

MINGW = "x86_64-w64-mingw32-g++-posix"
GTEST = Path("/usr/src/googletest/googletest")
# With random addresses, Wine 8 now and then finds the place of its shared user data taken, and exits with 1.
WINE = ["setarch", "-R", "wine"]

WORKAROUNDS = r"""
    #include <windows.h>
    #include <gtest/gtest.h>
    #include <fstream>
    struct QDQTolerance {
      QDQTolerance() = default;
      explicit QDQTolerance(float share) : value(share) {}
      float value = 0.004f;
    };
    void Check(double error, QDQTolerance tolerance = QDQTolerance()) { EXPECT_LE(error, tolerance.value); }
    constexpr bool kNarrowLong = sizeof(long) == 4;
    TEST(S, Enabled) { Check(0); }
    TEST(Npu, DISABLED_Loads) { EXPECT_TRUE(FreeLibrary(LoadLibraryA("version.dll"))); }
    TEST(Npu, DISABLED_FallsBack) { Check(0); }
    // Fails on Windows.
    TEST(S, DISABLED_Mended) { EXPECT_TRUE(std::ifstream("test data/input.txt").good()); }
    TEST(S, DISABLED_WideLong) { EXPECT_FALSE(kNarrowLong); }
    TEST(S, DISABLED_Crashes) { Check(0); if (kNarrowLong) *static_cast<volatile int*>(nullptr) = 1; }
    TEST(S, DISABLED_Hangs) { Check(0); if (kNarrowLong) Sleep(INFINITE); }
    TEST(S, Skipped) {
    #ifdef _WIN32
      GTEST_SKIP() << "broken";
    #endif
      Check(0);
    }
    TEST(S, Loose) { Check(0.02, QDQTolerance(0.1f)); }
    """


@pytest.fixture(scope="module")
def clang_cl(tmp_path_factory):
    """Microsoft's headers cannot be had here, so MinGW's stand in, as system headers. The language, the predefined
    macros and the warnings are clang-cl's."""
    shim = tmp_path_factory.mktemp("cl") / "shim.h"
    shim.write_text("#pragma clang system_header\n#include <_mingw.h>\n#define __MINGW_IMPORT extern\n")
    own = Path(subprocess.check_output([MINGW, "-print-file-name=include"], text=True).strip())
    headers = [own / "c++", own / "c++/x86_64-w64-mingw32", "/usr/x86_64-w64-mingw32/include", GTEST / "include"]
    return [
        *"clang --driver-mode=cl --target=x86_64-pc-windows-msvc /Zs /W4 /WX /EHsc /std:c++17".split(),
        *"-Xclang -fgnuc-version=12.2.0 -D__MINGW32__ -D__MINGW64__ -D__STRICT_ANSI__".split(),
        f"/FI{shim}",
        *(f"-imsvc{directory}" for directory in headers),
    ]


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    home = tmp_path_factory.mktemp("wine")
    env = {"WINEPREFIX": str(home), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d"}
    quietly = {"env": {**os.environ, **env}, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], check=True, **quietly)
    try:
        subprocess.run([*WINE, "wineboot", "--init"], check=True, **quietly)
        yield [f"{name}={value}" for name, value in env.items()]
    finally:
        subprocess.run(["wineserver", "--kill"], **quietly)
        subprocess.run(["wineserver", "--wait"], **quietly)
        shutil.rmtree(home)


def test_a_mingw_build_under_wine(tmp_path, wine, clang_cl):
    project = Project(tmp_path / "my projects/the repo")
    project.run(MINGW, f"-I{GTEST}", f"-I{GTEST}/include", "-c", GTEST / "src/gtest-all.cc", "-o", tmp_path / "gtest.o")
    project.write("unit tests/t.cc", WORKAROUNDS)
    project.write("test data/input.txt", "")
    project.write(
        "main.cc",
        """
        #include <gtest/gtest.h>
        int main(int argc, char** argv) { testing::InitGoogleTest(&argc, argv); return RUN_ALL_TESTS(); }
        """,
    )
    project.run(MINGW, f"-I{GTEST}/include", "-c", "main.cc", "-o", tmp_path / "main.o")
    project.configure(
        f"{shlex.join(clang_cl)} -- unit*/t.cc && {MINGW} -std=c++17 -Wall -Wextra -Werror -static -I{GTEST}/include "
        f'unit*/t.cc {tmp_path}/*.o -o "$UNSKIP_BUILD_DIR/unit tests.exe"',
        [{"name": "unit", "runner": "gtest", "command": ["unit tests.exe"], "workdir": "source"}],
        [{"name": "wine", "wrapper": WINE, "env": wine, "libraries": ["version.dll for Npu.*"]}],
        policy={"repeats": 2, "timeout": 8},
    )
    found = project.by_name("fix")
    assert {name: finding["verdict"] for name, finding in found.items()} == {
        "Npu.Loads": "stale",
        "Npu.FallsBack": "unproven",
        "S.Mended": "stale",
        "S.WideLong": "needed",
        "S.Crashes": "needed",
        "S.Hangs": "needed",
        "S.Skipped": "stale",
        "S.Loose": "loose",
    }
    assert "kNarrowLong" in found["S.WideLong"]["reason"] and "\r" not in found["S.WideLong"]["reason"]
    assert "status 5" in found["S.Crashes"]["reason"] and "timeout" in found["S.Hangs"]["reason"]
    assert found["S.Loose"]["proposed"] == pytest.approx(0.021, rel=0.02)
    assert project.builds() == 2 and "TEST(S, Mended)" in project.cleaned("unit tests/t.cc")


FRAMEWORKS = {
    "gtest": (
        "#include <gmock/gmock.h>",
        "struct M { MOCK_METHOD(void, F, ()); };\n"
        'TEST(S, T) { M m; EXPECT_CALL(m, F()); EXPECT_NO_FATAL_FAILURE(m.F()); EXPECT_DEATH(abort(), ""); }',
    ),
    "catch2": (
        "#define CATCH_CONFIG_EXTERNAL_INTERFACES\n#include <catch2/catch.hpp>",
        'TEST_CASE("t") { CHECK(1 == 1); }',
    ),
    "doctest": (
        "#include <doctest/doctest.h>",
        'TEST_CASE("t" * unskip_probe::unless("id", doctest::skip())) { CHECK(1 == 1); }',
    ),
    "boost": (
        "#define BOOST_TYPE_INDEX_FORCE_NO_RTTI_COMPATIBILITY\n#include <boost/test/unit_test.hpp>",
        "BOOST_AUTO_TEST_CASE(t) { BOOST_WARN(1 == 1); }",
    ),
}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_clang_cl_takes_the_counter_of_each_framework(project, clang_cl, name):
    header, use = FRAMEWORKS[name]
    for library in ("gmock", "catch2", "doctest", "boost"):
        (project.path / library).symlink_to(f"/usr/include/{library}")
    probes = [ROOT / "tool/probes/probe.inc", ROOT / f"tool/frameworks/{name}.inc"]
    lines = ["#include <windows.h>", header, *(path.read_text() for path in probes), use]
    lines += [f"#if !defined(_MSC_VER) || !defined(UNSKIP_{name.upper()})", "#error the counter was left out", "#endif"]
    project.write("t.cc", "\n".join(lines) + "\n")
    project.run(*clang_cl, "-imsvc.", "--", "t.cc")

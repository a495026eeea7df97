"""Small projects for each build system. Every workaround that has to stay has a twin that goes."""
from project import dedent

QUICK = "policy: {repeats: 2, flaky_seconds: 0, flaky_repeats: 8}\n"

PREAMBLE = """\
#include <gtest/gtest.h>
#include <cstdlib>
#include <fstream>
#include <string>
inline std::string Env(const char* name) { return std::getenv(name) ? std::getenv(name) : ""; }
inline std::string Word(const std::string& file) { std::string word; std::ifstream(file) >> word; return word; }
"""

# Keeps the arguments that GoogleTest does not take, each followed by a bar.
MAIN = """
static std::string arguments;
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int i = 1; i < argc; i++) arguments += argv[i] + std::string("|");
  return RUN_ALL_TESTS();
}
"""

TWINS = """
TEST(S, On) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Good) { EXPECT_EQ(1, 1); }
TEST(S, DISABLED_Bad) { EXPECT_EQ(1, 2); }
"""
VERDICTS = {"S.Good": "stale", "S.Bad": "needed"}


def source(project, name, text=TWINS):
    project.write(name, PREAMBLE + dedent(text))


def cmake(project, text):
    """`program(NAME SOURCES...)` adds a GoogleTest program."""
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(demo CXX)\ninclude(CTest)\ninclude(GoogleTest)\n"
        "function(program name)\n  add_executable(${name} ${ARGN})\n"
        "  target_link_libraries(${name} gtest_main gtest)\nendfunction()\n" + dedent(text),
    )


def save(project, config=""):
    if config is not None:
        project.write(".unskip.yaml", QUICK + dedent(config))
    project.commit()


def built(project, name, build="host"):
    return (project.path / ".git/unskip/build" / build / name).exists()


def verdicts_by_file(project, *words):
    return {(f["file"], f["name"].replace("DISABLED_", "")): f["verdict"] for f in project.findings(*words)}

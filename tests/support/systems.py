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


def check_fetched_patch(project):
    """A patch adds two entries to the list of a runner that the build downloads. One of their models is mended."""
    runner = dedent("""
        #include <cstdio>
        #include <set>
        #include <string>
        int main(int, char** argv) {
          std::set<std::string> all, *broken_tests = &all;
          const std::string name = argv[1];
          if (broken_tests->count(name)) return 0;
          std::puts("ran 1 case");
          return name == "bad";
        }
        """)
    place = "  const std::string name"
    entries = '  broken_tests->insert({"good"});\n  broken_tests->insert({"bad"});\n'
    project.write(project.outside / "a/run.cc", runner)
    project.write(project.outside / "b/run.cc", runner.replace(place, entries + place))
    project.run("tar", "czf", "runner.tgz", "a", cwd=project.outside)
    patch = project.run("diff", "-u", "a/run.cc", "b/run.cc", cwd=project.outside, status=1).stdout
    project.write("patches/list.patch", patch.encode())
    project.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.20...4.0)
        project(demo CXX)
        include(FetchContent)
        FetchContent_Declare(runner URL {project.outside}/runner.tgz
                             PATCH_COMMAND patch -p1 -i ${{CMAKE_SOURCE_DIR}}/patches/list.patch)
        FetchContent_MakeAvailable(runner)
        add_executable(run ${{runner_SOURCE_DIR}}/run.cc)
        """,
    )
    save(project, 'suites: [{name: models, runner: command, command: [run, "{name}"], ran: ran 1 case}]\n')
    assert project.verdicts("fix") == {"good": "stale", "bad": "needed"}
    for text in (project.cleaned("patches/list.patch"), project.read(".git/unskip/build/host/_deps/runner-src/run.cc")):
        assert '"bad"});' in text and '"good"' not in text

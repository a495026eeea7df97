"""What holds for any build system: finding it, git in the workspace, and vendored code."""
import pytest
import yaml
from systems import cmake, save, source

DISABLED = "TEST(S, DISABLED_A) {}\n"


def test_no_build_system(project):
    project.write("t.cc", DISABLED)
    save(project, None)
    for command in ("verify", "doctor"):
        message = project.unskip(command, status=2).stderr
        assert "found no build system" in message and "unskip init" in message and "command: make" in message


def test_without_findings_any_of_several_build_systems_will_do(project):
    for name in ("a/CMakeLists.txt", "b/meson.build", "vendor/CMakeLists.txt"):
        project.write(name, "")
    save(project, None)
    message = project.unskip("verify").stderr
    assert "found CMake in a" in message and "also Meson in b" in message and "vendor" not in message
    project.unskip("init")
    assert yaml.safe_load(project.read(".unskip.yaml"))["builds"][0]["directory"] == "a"
    project.unskip("verify")


@pytest.mark.parametrize(
    "config, flags, message",
    [
        ("builds: [{name: a, system: scons}]", [], ":2: system: 'scons' is none of cmake, meson, bazel"),
        ("builds: [{name: a, system: cmake, command: x}]", [], ":2: system: give either this or `command`"),
        ("builds: [{name: a, command: x, options: [y]}]", [], ":2: options: this goes with `system`"),
        ("builds: [{name: a, system: meson, preset: x}]", [], ":2: preset: Meson has no presets"),
        ("builds: [{name: a, system: cmake, directory: ../x}]", [], ":2: directory: expected a directory in"),
        ("builds: [{name: a, system: cmake, directory: x}]", [], ":2: directory: the commit has no such"),
        ("builds: [{name: a, command: x}]", [], "suites: at least one suite is needed"),
        ("builds: [{name: a, command: x}]", ["--option", "-j4"], "--option: no build has a `system`"),
        ("builds: [{name: a, system: meson}]", ["--preset", "x"], "--preset: no build has"),
        ('suites: [{name: s, runner: gtest, command: [a], workdir: "{build}/.."}]', [], ":2: workdir: expected"),
        ("suites: [{name: s, runner: gtest, command: [a], env: [A]}]", [], ":2: env: expected NAME=value"),
    ],
)
def test_a_mistake(project, config, flags, message):
    project.write("t.cc", DISABLED)
    save(project, config)
    assert message in project.unskip("verify", *flags, status=2).stderr


def test_scan_and_hook_configure_nothing(project):
    project.write("CMakeLists.txt", f"file(TOUCH {project.outside}/ran)\n")
    project.write("t.cc", DISABLED)
    save(project, None)
    project.unskip("scan")
    project.unskip("hook")
    assert not (project.outside / "ran").exists()


@pytest.mark.parametrize("flags", [(), ("--depth", "1")])
def test_git_answers_in_the_workspace_and_cannot_reach_the_repository(project, flags):
    questions = "git rev-parse HEAD --abbrev-ref HEAD && git describe --tags --dirty --always && git log --format=%s"
    project.models("a", "b", mended=["a"])
    project.git("tag", "-am", "One", "v1.0")
    project.config["builds"][0]["command"] += (
        f" && ({questions}) >'{project.outside}/answers' && git branch -f made && git tag -f made-too"
        ' && (cd "$UNSKIP_BUILD_DIR" && git describe --always)'
    )
    project.reconfigure()
    clone = project.clone("clone", *flags)
    expected = clone.run("sh", "-c", questions).stdout
    refs = clone.git("for-each-ref")

    assert clone.verdicts("fix", "--dry-run") == {"a": "stale", "b": "needed"}
    assert (project.outside / "answers").read_text() == expected
    assert clone.git("for-each-ref") == refs and clone.git("status", "--porcelain") == ""


VENDORED = {
    "third_party/x/t.cc": "third_party",
    "src/extern/t.cc": "src/extern",
    "test/googletest-1.16/googletest/test/t.cc": "test/googletest-1.16",
    "test/framework/test/t.cc": "test/framework",
    "test/fused/gtest-all.cc": "test/fused/gtest-all.cc",
    "lib/copied/deep/t.cc": "lib/copied",
    "lib/named/t.cc": "lib/named",
}
OURS = ["test/t.cc", "vendors/npu/t.cc", "third_party/ours/t.cc", "external/ours.cc"]


@pytest.fixture
def vendoring(project):
    project.models("a")
    for name in [*VENDORED, *OURS]:
        project.write(name, DISABLED)
    for root, name in (
        ("test/googletest-1.16/googletest", "gtest"),
        ("test/googletest-1.16/googlemock", "gmock"),
        ("test/framework", "gtest"),
    ):
        project.write(f"{root}/include/{name}/{name}.h", "")
        project.write(f"{root}/src/{name}.cc", "")
    project.write(".gitattributes", "lib/copied/** linguist-vendored\nexternal/ours.cc -linguist-vendored\n")
    project.reconfigure(vendored=["lib/named/*"], own=["third_party/ours/*"])
    return project


def held(project, *words):
    return {f["file"]: f["hold"].rpartition(" in ")[2] for f in project.findings(*words) if f["hold"]}


@pytest.mark.parametrize("command", ["scan", "verify"])
def test_vendored_code_is_held_unless_a_path_points_into_it(vendoring, command):
    assert held(vendoring, command) == VENDORED
    assert list(held(vendoring, command, "lib", "third_party/x", "test/googletest-1.16", "lib/named/t.cc")) == [
        "lib/copied/deep/t.cc"
    ]


def test_the_text_report_sums_vendored_code_up_in_one_line(vendoring):
    text = vendoring.unskip("verify").stdout
    assert f"{len(VENDORED)} workarounds held as vendored code, in " in text
    assert not any(f"{name}:" in text for name in VENDORED)
    in_full = vendoring.unskip("verify", "--verdict", "held,unproven").stdout
    assert not any(f"{name}:" in in_full for name in VENDORED) and all(f"{name}:" in in_full for name in OURS)


def test_a_framework_is_not_vendored_in_its_own_repository(project):
    for name in ("gtest", "gmock"):
        project.write(f"google{name[1:]}/include/{name}/{name}.h", "")
        project.write(f"google{name[1:]}/src/{name}.cc", DISABLED)
    assert len(project.findings("scan")) == 2 and held(project, "scan") == {}


REMEMBERING = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(demo CXX)
        set(LEVEL @LEVEL@ CACHE STRING "")
        find_path(SDK sdk.h HINTS $ENV{SDK_ROOT})
        add_executable(unit t.cc)
        target_include_directories(unit PRIVATE ${SDK})
        target_compile_definitions(unit PRIVATE LEVEL=${LEVEL})
        target_link_libraries(unit gtest_main gtest)
        """,
    "meson.build": """
        project('demo', 'cpp', default_options: ['warning_level=@LEVEL@'])
        test('unit', executable('unit', 't.cc', cpp_args: '-DLEVEL=' + get_option('warning_level'),
                                dependencies: [dependency('sdk'), dependency('gtest', main: true)]))
        """,
}


@pytest.mark.parametrize("build_file", REMEMBERING)
def test_a_build_system_forgets_the_last_sdk_and_the_last_defaults(project, build_file):
    source(
        project,
        "t.cc",
        """
        #include <sdk.h>
        TEST(S, On) { EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_OldSdk) { EXPECT_EQ(SDK, 1); }
        TEST(S, DISABLED_NewSdk) { EXPECT_EQ(SDK, 2); }
        TEST(S, DISABLED_OldDefault) { EXPECT_EQ(LEVEL, 1); }
        """,
    )
    for step in (1, 2):
        sdk = project.outside / f"sdk{step}"
        project.write(sdk / "sdk.h", f"#define SDK {step}\n")
        project.write(sdk / "sdk.pc", f"Name: sdk\nDescription: sdk\nVersion: {step}\nCflags: -I{sdk}\n")
        project.write(build_file, REMEMBERING[build_file].replace("@LEVEL@", str(step)))
        save(project)
        project.env.update(SDK_ROOT=str(sdk), PKG_CONFIG_PATH=str(sdk))
        if step == 1:
            project.unskip("verify", "--plan")
    assert project.verdicts("verify") == {"S.OldSdk": "needed", "S.NewSdk": "stale", "S.OldDefault": "needed"}


def test_a_directory_that_left_the_repository_leaves_the_workspace(project):
    plugins = "file(GLOB all plugins/*)\nforeach(one ${all})\nadd_subdirectory(${one})\nendforeach()"
    cmake(project, f"program(unit t.cc)\n{plugins}")
    source(project, "t.cc")
    for name in ("plugins/a/CMakeLists.txt", "plugins/b/CMakeLists.txt", "plugins/b/deep/data"):
        project.write(name, "")
    save(project)
    project.unskip("verify", "--plan")
    project.git("rm", "-qr", "plugins/b")
    project.commit()
    project.unskip("verify", "--plan")
    assert [path.name for path in (project.path / ".git/unskip/workspace/plugins").iterdir()] == ["a"]


def test_init_hides_the_token_that_an_earlier_configuration_names(project):
    cmake(project, f'program(unit t.cc)\nfile(WRITE {project.outside}/seen "$ENV{{MY_FORGE}}|$ENV{{OTHER}}")')
    source(project, "t.cc")
    save(project, "bot: {token_env: MY_FORGE}\n")
    project.unskip("init", "--dry-run", env={"MY_FORGE": "secret-token", "OTHER": "plain"})
    assert (project.outside / "seen").read_text() == "|plain"


def test_init_without_a_build_system_names_the_frameworks_runner(project):
    project.write("t.cc", 'TEST_CASE("a", "[!shouldfail]") { CHECK(1); }\n')
    assert "runner: catch2" in project.unskip("init", "--dry-run").stdout

"""`green`: the project's own test command passes on what is committed. What stays has a twin that is cleaned."""
import json

import pytest
from proofs import claim, named, outcomes
from systems import cmake, save, source


def scripts(project, text):
    """A CMake project that compiles nothing. `script(NAME COMMAND)` adds a test, and `off(NAME)` disables one."""
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(demo NONE)\nenable_testing()\n"
        'function(script name command)\n  add_test(NAME ${name} COMMAND sh -c "${command}")\nendfunction()\n' + text,
    )


def off(name, comment="FIXME: broken."):
    return f"\n# {comment}\nset_tests_properties({name} PROPERTIES DISABLED TRUE)\n"


@pytest.mark.slow
def test_ctest_decides_and_the_change_at_fault_is_dropped(project):
    cmake(
        project,
        f"""
        configure_file(level.txt level.txt COPYONLY)
        program(unit t.cc)
        add_test(NAME unit COMMAND unit)
        set_tests_properties(unit PROPERTIES FAIL_REGULAR_EXPRESSION "WARNING:")
        add_test(NAME reads COMMAND grep -q 1 level.txt)
        add_test(NAME red COMMAND false)
        add_test(NAME once COMMAND sh -c "! mkdir {project.outside}/once")
        """,
    )
    project.write("level.txt", "1\n")
    source(
        project,
        "t.cc",
        """
        TEST(S, DISABLED_Good) { EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_Warns) { puts("WARNING: odd"); EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_Overwrites) { EXPECT_TRUE(std::ofstream("level.txt") << 2); }
        """,
    )
    save(project, "builds: [{name: host, system: cmake}]")
    found = project.findings("fix")
    assert outcomes(found) == {"S.Good": "stale", "S.Warns": "green failed", "S.Overwrites": "green failed"}
    assert "in ctest of host, reads fails with it" in named(found, "S.Overwrites")["reason"]
    assert "or come and go: red;" in claim(named(found, "S.Good"), "green")["reason"]
    assert project.cleaned("t.cc") == project.read("t.cc").replace("DISABLED_Good", "Good")


def test_ctest_itself_tries_what_it_has_disabled(project):
    scripts(
        project,
        """
        script(encode "echo apple >out")
        script(serve "touch up")
        script(decode "grep apple out && test -e up")
        script(prints "echo right; exit 1")
        script(complains "echo wrong")
        script(skips "exit 4")
        script(orphan "true")
        script(red "false")
        script(updates "touch ${CMAKE_SOURCE_DIR}/golden.txt")
        set_tests_properties(serve PROPERTIES FIXTURES_SETUP server)
        set_tests_properties(decode PROPERTIES DEPENDS encode FIXTURES_REQUIRED server)
        set_tests_properties(prints PROPERTIES PASS_REGULAR_EXPRESSION "left;right")
        set_tests_properties(complains PROPERTIES FAIL_REGULAR_EXPRESSION wrong)
        set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 4)
        set_tests_properties(orphan PROPERTIES DEPENDS red)
        """ + "".join(map(off, ["decode", "prints", "complains", "skips", "orphan", "updates"])),
    )
    project.write("golden.txt", "1\n")
    save(project)
    found = project.findings("fix")
    assert outcomes(found) == {
        "decode": "stale",
        "prints": "stale",
        "complains": "needed",
        "skips": "checked open",
        "orphan": "checked open",
        "updates": "green failed",
    }
    assert "red, which it needs, failed" in named(found, "orphan")["reason"]
    assert "the tracked file golden.txt" in named(found, "updates")["reason"]


def test_a_disabled_test_whose_program_no_plain_build_makes(project):
    project.write("check.c", "int main(void) { return 0; }\n")
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\nenable_testing()\n"
        "add_executable(spare EXCLUDE_FROM_ALL check.c)\nadd_executable(usual check.c)\n"
        "add_test(NAME spare COMMAND spare)\nadd_test(NAME usual COMMAND usual)\n" + off("spare") + off("usual"),
    )
    save(project, "builds: [{name: host, system: cmake}]")
    assert outcomes(project.findings("fix")) == {"spare": "green failed", "usual": "stale"}


def test_presets_and_parallel_runs(project):
    scripts(
        project,
        """
        script(plain "true")
        script(in_ci "test -z \\\\"$IN_CI\\\\"")
        script(strict "test '${STRICT}' != ON")
        script(holds "mkdir lock && sleep 0.3 && rmdir lock")
        script(collides "mkdir lock && sleep 0.1 && rmdir lock")
        """ + off("plain") + off("in_ci") + off("strict") + off("collides", "Fails when the tests run in parallel."),
    )
    presets = {
        "version": 3,
        "configurePresets": [
            {"name": "strict", "binaryDir": "b", "cacheVariables": {"STRICT": "ON"}},
            {"name": "elsewhere", "binaryDir": "b", "generator": "Xcode"},
        ],
        "testPresets": [
            {"name": "base", "hidden": True, "configurePreset": "strict"},
            {"name": "ci", "inherits": "base", "environment": {"IN_CI": "1"}},
            {"name": "mac", "configurePreset": "elsewhere"},
        ],
    }
    project.write("CMakePresets.json", "\ufeff" + json.dumps(presets))
    save(project)
    found = project.findings("fix")
    assert outcomes(found) == {"plain": "stale", "in_ci": "needed",
                               "strict": "green failed", "collides": "green failed"}
    assert "host (ci)" in named(found, "strict")["reason"]
    assert "host (mac) cannot run here" in claim(named(found, "plain"), "green")["reason"]


def test_time_zone_and_user_are_made_where_a_comment_names_them(project):
    as_user = project.run("unshare", "--user", "--map-user=65534", "true", status=None).returncode == 0
    scripts(
        project,
        """
        script(hour "test $(date -d @0 +%H) = 00")
        script(year "test $(date -d @1000000 +%Y) = 1970")
        script(powerful "test $(id -u) = 0")
        script(anybody "true")
        """ + off("hour", "Fails in some time zones.") + off("year", "Fails in some time zones.")
        + off("powerful", "Fails as a normal user.") + off("anybody", "Fails as a normal user."),
    )
    save(project)
    found = outcomes(project.findings("fix", env={"TZ": "UTC"}))
    assert (found["hour"], found["year"]) == ("needed", "stale")
    assert (found["powerful"], found["anybody"]) == (("needed", "stale") if as_user else ("covered open",) * 2)


@pytest.mark.slow
def test_both_sides_of_ndebug_and_a_sanitizer(project):
    cmake(project, "program(unit t.cc)\nadd_test(NAME unit COMMAND unit)")
    source(
        project,
        "t.cc",
        """
        #include <cassert>
        static int Step(int size) { assert(++size); return size; }
        static int Read(bool late) { auto* p = new volatile int[9](); if (late) delete[] p; int v = p[8];
                                     if (!late) delete[] p; return v; }
        TEST(S, DISABLED_CountsOnAssert) { EXPECT_EQ(Step(0), 1); }
        // Fails with a use after free.
        TEST(S, DISABLED_Freed) { EXPECT_EQ(Read(true), 0); }
        // Fails with a use after free.
        TEST(S, DISABLED_Mended) { EXPECT_EQ(Read(false), 0); }
        """,
    )
    save(project, "builds: [{name: host, system: cmake}]")  # as `unskip init` writes it
    found = project.findings("fix")
    assert outcomes(found) == {"S.CountsOnAssert": "green failed", "S.Freed": "needed", "S.Mended": "stale"}
    assert "ctest of host+ndebug" in named(found, "S.CountsOnAssert")["reason"]
    assert "on this-machine+asan" in named(found, "S.Freed")["reason"]


@pytest.mark.slow
def test_meson_test_decides(project):
    project.write("meson.build", "project('p', 'cpp', default_options: ['warning_level=0'])\n"
                  "test('unit', executable('unit', 't.cc', dependencies: dependency('gtest', main: true)))\n")
    source(project, "t.cc", """
        TEST(S, DISABLED_Good) { EXPECT_EQ(1, 1); }
        TEST(S, DISABLED_Perturbed) { EXPECT_EQ(Env("MALLOC_PERTURB_"), ""); }
        """)
    save(project, "builds: [{name: host, system: meson}]")
    assert outcomes(project.findings("fix")) == {"S.Good": "stale", "S.Perturbed": "green failed"}


def with_check(project, check):
    project.models("good", "linted", mended=["good", "linted"])
    project.config["builds"][0]["check"] = check
    project.reconfigure()


def test_a_builds_own_check(project):
    with_check(project, 'grep -q \'"linted"\' models.cc && test -x "$UNSKIP_BUILD_DIR/run" && test "$TARGET" = a')
    verified = project.unskip("verify", "--format", "json")
    assert "did not run the project's own tests" in verified.stderr
    assert {claim(one, "green")["state"] for one in json.loads(verified.stdout)["findings"]} == {"open"}
    assert outcomes(project.findings("fix")) == {"good": "stale", "linted": "green failed"}


@pytest.mark.parametrize(
    "check, outcome, builds",
    [
        ("true", "stale", 2),
        ("echo no board; exit 1", "stale", 3),
        ("grep -c differs models.cc; exit 1", "green open", 3),
        ("no-such-command", "green open", 3),
    ],
)
def test_a_check_that_fails_anyway_is_excused_only_if_it_ends_alike(project, check, outcome, builds):
    with_check(project, check)
    assert outcomes(project.findings("fix")) == {"good": outcome, "linted": outcome}
    assert project.builds() == builds


def test_without_a_command_the_whole_program_stands_in(project):
    project.models("good", mended=["good"])
    assert "the run of the whole program stands in" in claim(project.findings("fix")[0], "green")["reason"]


def test_a_full_disk_is_no_evidence_against_a_rewrite(project):
    project.models("good", mended=["good"])
    build = project.config["builds"][0]
    build["command"] = "{ grep -q good models.cc || cp models.cc /dev/full; } && " + build["command"]
    project.reconfigure()
    assert "No space left on device" in project.unskip("fix", status=3).stderr


@pytest.mark.slow
def test_code_that_is_brought_in_may_not_harm_the_rest(project):
    project.gtest(
        """
        inline int& Codecs() { static int count = 1; return count; }
        TEST(S, Red) { EXPECT_EQ(1, 2); }
        TEST(S, OneCodec) { EXPECT_EQ(Codecs(), 1); }
        #if 0  // FIXME: fails.
        TEST(A, Good) { EXPECT_EQ(1, 1); }
        #endif
        #if 0  // FIXME: fails.
        TEST(Z, Registers) { EXPECT_GT(Registered<1>::id, 0); }
        #endif
        #if 0  // FIXME: crashes.
        TEST(Z, Aborts) { EXPECT_GT(Registered<0>::id, 0); }
        #endif
        """.replace("TEST(S, Red)", "template <int N> struct Registered { static inline int id = N ? ++Codecs() : "
                    "(abort(), 0); };\n        TEST(S, Red)")
    )
    found = project.findings("fix")
    assert outcomes(found) == {"A.Good": "stale", "Z.Registers": "alone failed", "Z.Aborts": "alone failed"}
    assert "S.OneCodec fails" in named(found, "Z.Registers")["reason"]


@pytest.mark.slow
def test_a_finding_is_tried_only_where_the_project_would_run_it(project):
    cmake(
        project,
        """
        program(unit t.cc)
        add_test(NAME core COMMAND unit --gtest_filter=Core.*)
        add_test(NAME io COMMAND unit --gtest_filter=Io.*)
        set_tests_properties(io PROPERTIES ENVIRONMENT DATA=apple)
        """,
    )
    source(project, "t.cc", """
        TEST(Core, On) { EXPECT_EQ(1, 1); }
        TEST(Io, On) { EXPECT_EQ(1, 1); }
        TEST(DISABLED_Io, Reads) { EXPECT_EQ(Env("DATA"), "apple"); }
        TEST(Core, DISABLED_Reads) { EXPECT_EQ(Env("DATA"), "apple"); }
        """)
    save(project)
    assert outcomes(project.findings("verify")) == {"Io.Reads": "stale", "Core.Reads": "needed"}


def test_a_bystander_that_is_lucky_on_the_unchanged_commit_costs_no_cleanup(project):
    """It fails now and then with the cleanup, and on the unchanged commit only once that is checked out again."""
    project.write("wavers.sh", f"""
        grep -q DISABLED "$1" && kind=unchanged || kind=cleaned
        stat -c %y "$1" >>{project.outside}/$kind
        if [ $kind = cleaned ]; then [ $(($(wc -l <{project.outside}/$kind) % 4)) != 3 ]
        else [ $(sort -u {project.outside}/$kind | wc -l) = 1 ]; fi
        """)
    scripts(project, 'script(wavers "sh ${CMAKE_SOURCE_DIR}/wavers.sh ${CMAKE_SOURCE_DIR}/CMakeLists.txt")\n'
                     "script(good true)" + off("good"))
    save(project, "builds: [{name: host, system: cmake, options: [-DONLY=1]}]")
    assert outcomes(project.findings("fix")) == {"good": "stale"}

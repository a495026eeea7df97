"""Workarounds that only some targets need: narrowed, then stable, then gone."""
import pytest
from bot_checks import Bot
from project import dedent
from proofs import named

# `Off(name)` is an error that depends on a file of the pretend SDK, so mending a fault needs no commit.
FAULTS = r"""
#pragma once
#include "support.h"
inline double Off(const std::string& name) {
  return access((std::string(getenv("SDK")) + "/" + name + "." + getenv("TARGET")).c_str(), F_OK) == 0 ? 0.019 : 0.001;
}
"""
UNIT = 'g++ -std=c++17 -Wall -Wextra -Wundef -Werror -DCHIP=$CHIP t.cc -o "$UNSKIP_BUILD_DIR/unit" -lgtest -lgtest_main'
MODELS = 'g++ -Wall -Wextra -Werror -DCHIP=$CHIP models.cc -o "$UNSKIP_BUILD_DIR/run"'


def lab(project, builds, a, b):
    """The targets a and b with these further keys, and builds by their names."""
    project.reconfigure(
        builds=[{"name": name, "command": command} for name, command in builds.items()],
        targets=[{"name": name, "env": [f"TARGET={name}", f"SDK={project.sdk}"], "tags": [tag], **more}
                 for name, tag, more in (("a", "v68", a), ("b", "v73", b))])


def two_builds(project, command):
    lab(project, {"a": f"CHIP=1; {command}", "b": f"CHIP=2; {command}"},
        {"build": "a", "guard": "CHIP == 1"}, {"build": "b", "guard": "CHIP == 2"})


def break_on_b(project, *names):
    project.sdk.mkdir(exist_ok=True)
    for name in names:
        (project.sdk / f"{name}.b").touch()


def gtest_project(project, source, macros=""):
    project.write("faults.h", FAULTS + macros)
    project.gtest('#include "faults.h"\n' + dedent(source))


def models_project(project, entries, broken=("one",)):
    """The models one, two and three pass, but those that are `broken` fail on b."""
    project.models(entries=entries)
    project.mend("one", "two", "three", script='[ ! -e "$0.$TARGET" ] || { echo result differs; exit 1; }')
    break_on_b(project, *broken)
    two_builds(project, MODELS)


def take_cleanup(project):
    project.git("merge", "-q", "unskip/cleanup")
    project.git("branch", "-q", "-D", "unskip/cleanup")


def life(project, name, narrowed, gone):
    """Checks the three steps, and gives the findings of the first."""
    first = project.findings("fix", "--narrow")
    assert narrowed in project.cleaned(name)
    take_cleanup(project)

    second = project.findings("fix", "--narrow")
    assert {(it["verdict"], it["narrow_to"]) for it in second} == {("needed", None)}
    assert len(second) == sum(it["verdict"] != "stale" for it in first)
    assert project.git("branch", "--list", "unskip/*") == ""

    for fault in project.sdk.glob("*.b"):
        fault.unlink()
    assert {it["verdict"] for it in project.findings("fix", "--narrow", "--fresh")} == {"stale"}
    assert gone in project.cleaned(name)
    return first


@pytest.mark.slow
def test_the_life_of_disabled_tests_skips_and_tolerances(project):
    gtest_project(project, """
        TEST(S, Sound) { Check(0); }

        // Tests the bias.
        // Fails on v68 and v73.
        TEST(S, DISABLED_Plain) {
          Check(Off("plain"));
        }

        #if CHIP == 1 || CHIP == 2
        // Wrong result since QNN SDK 2.17.
        TEST(S, DISABLED_Guarded) {
        #else
        TEST(S, Guarded) {
        #endif
          Check(Off("guarded"));
        }

        #if CHIP == 1 || CHIP == 2
        TEST(S, DISABLED_Twice) { Check(Off("plain")); }
        #else
        TEST(S, Twice) { Check(Off("plain")); }
        #endif

        TEST(S, Skip) {
          GTEST_SKIP() << "differs on v68 and v73";
          Check(Off("skip"));
        }

        TEST(S, CompiledOut) {
        #if CHIP > 2
          Check(Off("out"));
        #else
          // Crashes.
        #endif
        }

        TEST(S, Argument) {
          Check(Off("argument"),
                // Needs a larger tolerance.
                QDQTolerance(0.02f));
        }

        TEST(S, Variable) {
          const QDQTolerance wide(0.05f);
          Check(Off("variable"), wide);
        }

        class P : public testing::TestWithParam<int> {};
        TEST_P(P, DISABLED_Each) {
          Check(GetParam() == 1 ? 0 : Off("each"));
        }
        INSTANTIATE_TEST_SUITE_P(All, P, testing::Values(0, 1, 2));
        """)
    two_builds(project, UNIT)
    break_on_b(project, "plain", "guarded", "skip", "out", "argument", "variable", "each")
    first = life(project, "t.cc", dedent("""
        // Tests the bias.
        #if CHIP == 2
        // Still fails on this target only: b
        TEST(S, DISABLED_Plain) {
        #else
        TEST(S, Plain) {
        #endif
          Check(Off("plain"));
        }

        #if CHIP == 2
        // Wrong result since QNN SDK 2.17.
        // Still fails on this target only: b
        TEST(S, DISABLED_Guarded) {
        #else
        TEST(S, Guarded) {
        #endif
          Check(Off("guarded"));
        }

        #if CHIP == 2
        // Still fails on this target only: b
        TEST(S, DISABLED_Twice) { Check(Off("plain")); }
        #else
        TEST(S, Twice) { Check(Off("plain")); }
        #endif

        TEST(S, Skip) {
        #if CHIP == 2
          // Still fails on this target only: b
          GTEST_SKIP() << "known failure";
        #endif
          Check(Off("skip"));
        }

        TEST(S, CompiledOut) {
        #if CHIP > 2 || CHIP != 2
          Check(Off("out"));
        #else
          // Crashes.
          // Still fails on this target only: b
        #endif
        }

        TEST(S, Argument) {
        #if CHIP == 2
          // Still fails on this target only: b
          Check(Off("argument"),
                // Needs a larger tolerance.
                QDQTolerance(0.02f));
        #else
          Check(Off("argument"));
        #endif
        }

        TEST(S, Variable) {
        #if CHIP == 2
          // Still fails on this target only: b
          const QDQTolerance wide(0.02f);
        #else
          const QDQTolerance wide;
        #endif
          Check(Off("variable"), wide);
        }
        """), dedent("""
        // Tests the bias.
        TEST(S, Plain) {
          Check(Off("plain"));
        }

        TEST(S, Guarded) {
          Check(Off("guarded"));
        }

        TEST(S, Twice) { Check(Off("plain")); }

        TEST(S, Skip) {
          Check(Off("skip"));
        }

        TEST(S, CompiledOut) {
          Check(Off("out"));
        }

        TEST(S, Argument) {
          Check(Off("argument"));
        }

        TEST(S, Variable) {
          Check(Off("variable"));
        }

        class P : public testing::TestWithParam<int> {};
        TEST_P(P, Each) {
          Check(GetParam() == 1 ? 0 : Off("each"));
        }
        """))
    assert {(it["narrow_to"], it["narrowed"]) for it in first} == {("CHIP == 2", True)}
    assert named(first, "S.Variable")["verdict"] == "loose"
    assert "failing on b: All/P.Each/0, All/P.Each/2" in named(first, "P.Each")["notes"]


@pytest.mark.slow
def test_the_life_of_tests_on_targets_that_share_a_build(project):
    gtest_project(project, """
        TEST(S, Sound) { Check(0); }

        // Wrong result since QNN SDK 2.17.
        TEST(S, DISABLED_Plain) {
          Check(Off("plain"));
        }

        class DISABLED_F : public testing::Test {};
        TEST_F(DISABLED_F, First) {
          Check(Off("plain"));
        }
        TEST_F(DISABLED_F, Second) {
          Check(Off("plain"));
        }

        template <typename T> class Typed : public testing::Test {};
        using Types = testing::Types<char, int>;
        TYPED_TEST_SUITE(Typed, Types, );
        TYPED_TEST(Typed, DISABLED_Each) {
          Check(sizeof(TypeParam) == 1 ? 0 : Off("plain"));
        }
        """, '#define LAB_SKIP_TEST_ON_B(reason) if (On("b")) GTEST_SKIP() << reason\n')
    lab(project, {"both": f"CHIP=0; {UNIT}"}, {}, {"skip_with": 'LAB_SKIP_TEST_ON_B("{reason}")'})
    break_on_b(project, "plain")
    first = life(project, "t.cc", dedent("""
        // Wrong result since QNN SDK 2.17.
        TEST(S, Plain) {
          // Still fails on this target only: b
          LAB_SKIP_TEST_ON_B("fails since QNN SDK 2.17");
          Check(Off("plain"));
        }

        class F : public testing::Test {};
        TEST_F(F, First) {
          // Still fails on this target only: b
          LAB_SKIP_TEST_ON_B("known failure");
        """), dedent("""
        TEST(S, Sound) { Check(0); }

        TEST(S, Plain) {
          Check(Off("plain"));
        }

        class F : public testing::Test {};
        TEST_F(F, First) {
          Check(Off("plain"));
        }
        TEST_F(F, Second) {
          Check(Off("plain"));
        }
        """))
    assert "failing on b: Typed/1.Each" in named(first, "Typed.Each")["notes"]


@pytest.mark.slow
def test_the_life_of_a_test_in_a_file_that_uses_maybe(project):
    gtest_project(project, """
        #define MAYBE_Sound Sound
        TEST(S, MAYBE_Sound) { Check(0); }

        TEST(S, DISABLED_Plain) { Check(Off("plain")); }
        """)
    two_builds(project, UNIT)
    break_on_b(project, "plain")
    life(project, "t.cc", dedent("""
        #if CHIP == 2
        // Still fails on this target only: b
        #define MAYBE_Plain DISABLED_Plain
        #else
        #define MAYBE_Plain Plain
        #endif
        TEST(S, MAYBE_Plain) { Check(Off("plain")); }
        """), '{ Check(0); }\n\nTEST(S, Plain) { Check(Off("plain")); }\n')


ENTRIES = """\
  // Fails on v68 and v73.
  broken_tests.insert({"one", "differs"});

#if CHIP == 1 || CHIP == 2  // the old chips
  broken_tests.insert({"two", "differs"});
#endif  // CHIP == 1 || CHIP == 2

  broken_tests.insert({"three", "differs"});
"""
NARROWED_ENTRIES = """\
  static List broken_tests;
#if CHIP == 2
  // Still fails on this target only: b
  broken_tests.insert({"one", "differs"});
#endif

#if CHIP == 2  // the old chips
  // Still fails on this target only: b
  broken_tests.insert({"two", "differs"});
#endif  // CHIP == 2

  for ("""
ONE = '  broken_tests.insert({"one", "differs"});\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_life_of_entries(project, newline):
    models_project(project, ENTRIES, broken=("one", "two"))
    project.write("models.cc", project.read("models.cc").replace("\n", newline).encode())
    project.commit()
    life(project, "models.cc", NARROWED_ENTRIES.replace("\n", newline), f"broken_tests;{newline * 2}  for (")
    message = project.git("log", "-1", "--format=%B", "main")
    assert message.startswith("Remove 1 workaround and narrow 2 workarounds in models.cc")
    assert "Narrow one to b\n  a: passed 3 of 3\n  b: failed\n  note: narrowed to b with `#if CHIP == 2`" in message


def test_the_life_of_entries_under_guards_with_parts_that_they_leave(project):
    guarded = dedent("""
        #if CHIP != 1 && CHIP != 2
        #else
          broken_tests.insert({"one", "differs"});
        #endif
        #if CHIP == 1 || CHIP == 2
          puts("old chip");
          broken_tests.insert({"two", "differs"});
        #endif
        """)
    models_project(project, guarded, broken=("one", "two"))
    life(project, "models.cc", "#if (CHIP != 1 && CHIP != 2) || CHIP != 2\n#else\n",
         'broken_tests;\n#if CHIP == 1 || CHIP == 2\n  puts("old chip");\n#endif\n  for (')


def test_it_gets_smaller_with_each_target_that_is_mended(project):
    models_project(project, ONE)
    (project.sdk / "one.c").touch()
    project.reconfigure(
        builds=[*project.config["builds"], {"name": "c", "command": f"CHIP=3; {MODELS}"}],
        targets=[*project.config["targets"],
                 {"name": "c", "build": "c", "guard": "CHIP == 3", "env": ["TARGET=c", f"SDK={project.sdk}"]}])
    for mended, condition, note in (("b", "CHIP != 1", "these targets only: b, c"),
                                    ("c", "CHIP != 1 && CHIP == 3", "this target only: c")):
        project.unskip("fix", "--narrow")
        assert f";\n#if {condition}\n  // Still fails on {note}\n{ONE}#endif\n" in project.cleaned("models.cc")
        take_cleanup(project)
        (project.sdk / f"one.{mended}").unlink()
    project.unskip("fix", "--narrow")
    assert "broken_tests;\n  for (" in project.cleaned("models.cc")


def test_without_the_flag_the_reports_say_that_it_could_be_narrowed(project):
    models_project(project, ONE)
    offer = "`unskip fix --narrow` could limit it to b with `#if CHIP == 2`"
    finding, = project.findings("fix")
    assert (finding["verdict"], finding["narrow_to"], finding["narrowed"]) == ("needed", "CHIP == 2", False)
    assert project.git("branch", "--list", "unskip/*") == ""
    assert offer in project.unskip("explain", finding["id"]).stdout
    for form in ("text", "markdown", "html", "sarif"):
        assert offer in project.unskip("verify", "--format", form).stdout.replace("'", "`"), form

    project.reconfigure(policy={"narrow": True})
    report = project.unskip("fix", "--format", "markdown").stdout
    assert "### Narrowed" in report and "`Narrow one to b`" in report and "What stays" not in report
    assert "| repeated | `" in report
    assert {claim["state"] for claim in project.findings("explain", finding["id"])[0]["proof"]} == {"met"}


def test_the_bot_proposes_it(project, forge):
    models_project(project, ONE)
    project.reconfigure(bot=forge.settings)
    bot = Bot(project, forge)
    bot.publish()
    assert "Nothing to do" in bot.run().stdout
    bot.run("--narrow")
    pull, = forge.pulls()
    assert pull["title"] == "Narrow 1 workaround" and "`Narrow one to b`" in pull["body"]


def test_a_narrowing_that_no_longer_holds_is_withdrawn(project):
    models_project(project, ONE)
    project.unskip("fix", "--narrow")
    (project.sdk / "one.a").touch()
    assert "Withdrew unskip/cleanup" in project.unskip("fix", "--narrow", "--fresh").stdout


def test_what_is_flaky_on_the_other_target_is_not_narrowed(project):
    models_project(project, ONE)
    project.mend("one", script='[ "$TARGET" = a ] && printf x >>"$0.runs" && [ "$(cat "$0.runs")" != xx ] || exit 1')
    finding, = project.findings("fix", "--narrow")
    assert (finding["verdict"], finding["narrow_to"]) == ("needed", None)
    assert project.git("branch", "--list", "unskip/*") == ""


def test_restore_undoes_a_narrowing_for_good(project):
    models_project(project, ENTRIES.replace('"three"', '"three again"'), broken=("one", "two"))
    original = project.read("models.cc")
    found = project.by_name("fix", "--narrow")
    take_cleanup(project)
    assert [it["hold"] for it in project.findings("scan", "--history")] == [None] * 3
    assert project.unskip("scan", "--since", "HEAD^").returncode == 0

    for name in ("one", "two"):
        project.unskip("restore", found[name]["id"])
        project.git("merge", "-q", f"unskip/restore-{found[name]['id']}")
    assert project.read("models.cc") == original
    assert "is there already" in project.unskip("restore", found["one"]["id"], status=2).stderr
    again = project.by_name("fix", "--narrow")["one"]
    assert again["verdict"] == "needed" and "`unskip restore` has undone that" in again["help"]
    assert project.git("branch", "--list", "unskip/cleanup") == ""


def test_without_a_guard_the_condition_is_what_the_compilers_tell(project):
    models_project(project, ONE)
    lab(project, {"a": MODELS.replace("g++", "clang++"), "b": MODELS}, {"build": "a"}, {"build": "b"})
    assert project.findings("fix", "--narrow")[0]["narrow_to"] == "!defined(__clang__)"


def test_where_nothing_tells_the_targets_apart_the_help_names_the_key(project):
    models_project(project, ONE)
    lab(project, {"a": MODELS, "b": MODELS}, {"build": "a"}, {"build": "b"})
    finding, = project.findings("fix", "--narrow")
    assert finding["narrow_to"] is None and "give b a `guard` that is false on the other targets" in finding["help"]
    assert project.git("branch", "--list", "unskip/*") == ""


@pytest.mark.slow
def test_targets_that_share_a_build_need_skip_with_and_it_has_to_work(project):
    gtest_project(project, 'TEST(S, Sound) { Check(0); }\nTEST(S, DISABLED_A) {\n  Check(Off("a"));\n}\n',
                  '#define LAB_SKIP_TEST_ON_B(reason) if (On("a")) GTEST_SKIP() << reason\n')
    break_on_b(project, "a")
    lab(project, {"both": f"CHIP=0; {UNIT}"}, {}, {})
    assert "give b a `skip_with`" in project.findings("fix", "--narrow")[0]["help"]

    lab(project, {"both": f"CHIP=0; {UNIT}"}, {}, {"skip_with": 'LAB_SKIP_TEST_ON_B("{reason}")'})
    assert "it is not narrowed" in project.findings("fix", "--narrow")[0]["help"]
    assert project.git("branch", "--list", "unskip/*") == ""


def test_a_guard_that_is_false_on_its_own_target_is_an_error(project):
    models_project(project, ONE)
    project.config["targets"][1]["guard"] = "CHIP == 3"
    project.reconfigure()
    error = project.unskip("fix", "--narrow", status=2).stderr
    assert "guard: `CHIP == 3` is false in the build of target b" in error and ".unskip.yaml:" in error


@pytest.mark.parametrize("key, text", [
    *(("guard", text) for text in ["", "A ==", "(A", "A B", "1\n#include <x>", "A // b", "A /* b", "A \\", '"a"',
                                   "A / 0", "defined", "A; B", '_Pragma("x")']),
    *(("skip_with", text) for text in ["", "SKIP(", 'SKIP("a)', "SKIP(); }", "SKIP()\n#endif", "SKIP() // a"]),
])
def test_text_that_is_not_one_condition_or_statement_is_an_error(project, key, text):
    project.configure("true", [{"name": "s", "runner": "gtest", "command": ["s"]}], [{"name": "a", key: text}])
    assert f"{key}: expected one" in project.unskip("scan", status=2).stderr

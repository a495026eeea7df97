"""The onnx and acl runners against small programs that answer as the real ones' sources say, and Bazel's lists."""
import re

import pytest
from cloud import Cloud
from project import GTEST_PREAMBLE

ONNX_RUNNER = r"""
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
struct Broken {
  std::string name, reason;
  std::set<std::string> versions = {};
  bool operator<(const Broken& other) const { return name < other.name; }
};
int main(int argc, char** argv) {
  std::string name, provider_name;
  for (int flag; (flag = getopt(argc, argv, "+j:n:e:")) != -1;) {
    if (flag == 'n') name = optarg;
    if (flag == 'e') provider_name = optarg;
  }
  if (optind + 1 != argc) return 9;
  std::set<Broken> broken_tests;
  if (provider_name == "qnn") {
    broken_tests.insert({"mended", "x"});
    broken_tests.insert({"differs", "x"});
    broken_tests.insert({"missing", "x"});
    broken_tests.insert({"not_implemented", "x"});
    broken_tests.insert({"crashes", "x"});
    broken_tests.insert({"aborts_as_on_windows", "x"});
    broken_tests.insert({"listed_version", "x", {"opset13"}});
    broken_tests.insert({"other_version", "x", {"opset9"}});
  }
  const auto entry = broken_tests.find({name, ""});
  const bool there = name != "missing" && name.find("no_such") == name.npos;
  const int total = there &&
      (entry == broken_tests.end() || (entry->versions.size() && !entry->versions.count("opset13")));
  const int failed = total && name == "differs", absent = total && name == "not_implemented";
  if (total) printf("Load Test Case: %s in %s/test_%s\n", name.c_str(), argv[optind], name.c_str());
  else if (there) fprintf(stderr, "Skip test case:: %s in x  due to broken_tests\n", name.c_str());
  if (getenv("NO_BACKEND") || (total && name == "crashes") || (!total && name == "other_version")) abort();
  if (total && name == "aborts_as_on_windows") _exit(3);
  if (failed) fputs("[E:onnxruntime] y: expected 1, got 3\n", stderr);
  printf("result: \n\tModels: %d\n\tTotal test cases: %d\n\t\tSucceeded: %d\n\t\tNot implemented: %d\n\t\tFailed: %d\n"
         "\tStats by Operator type:\n\t\tNot implemented(0): \n\t\tFailed:\nFailed Test Cases:\n",
         total, total, total - failed - absent, absent, failed);
  return -failed;
}
"""

ACL_FRAMEWORK = r"""
#include <cstdio>
#include <random>
#include <regex>
#include <string>
#include <vector>
template <typename T> struct AbsoluteTolerance { explicit constexpr AbsoluteTolerance(T v) : value{v} {} T value; };
struct Case { std::string name; void (*run)(); bool disabled; };
std::vector<Case> cases;
std::string suite, error, seed;
bool missing_asset;
template <typename T> void validate(double difference, AbsoluteTolerance<T> tolerance) {
  if (difference > tolerance.value) error = "target != \"reference\"";
}
#define JOIN(a, b) a##b
#define AT(a, line) JOIN(a, line)
#define TEST_SUITE(name) bool AT(open, __LINE__) = (suite += #name "/", true);
#define TEST_SUITE_END() bool AT(close, __LINE__) = (suite.erase(suite.rfind('/', suite.size() - 2) + 1), true);
#define CASE(name, off) void name(); \
  bool JOIN(add, name) = (cases.push_back({suite + #name "@Text=a\"b", name, off}), true); void name()
#define DATA_TEST_CASE(name, ...) CASE(name, false)
#define DISABLED_DATA_TEST_CASE(name, ...) CASE(name, true)
int main(int argc, char** argv) {
  std::string filter, file, mode;
  seed = std::to_string(std::random_device()());
  for (int i = 1; i < argc; i++) {
    const std::string word = argv[i], key = word.substr(0, word.find('='));
    (key == "--filter" ? filter : key == "--json-file" ? file : key == "--seed" ? seed : mode) =
        word.substr(key.size() + 1);
  }
  FILE* json = fopen(file.c_str(), "w");
  int executed = 0, passed = 0, failed = 0, disabled = 0;
  printf("Seed = %s\n", seed.c_str());
  fputs("{\"tests\" : {", json);
  for (const Case& one : cases) {
    if (mode != "all" || !std::regex_search(one.name, std::regex(filter))) continue;
    executed++;
    if (one.disabled && ++disabled) continue;
    one.run();
    fprintf(json, "\"%s\" : {\"errors\" : [%s]}", one.name.c_str(),
            error.empty() ? "" : ("\"" + error + "; \"").c_str());
    if (!missing_asset) ++(error.empty() ? passed : failed);
  }
  fputs("}}\n", json);
  printf("Executed %d test(s) (%d passed, 0 expected failures, %d failed, 0 crashed, %d disabled) in 0 second(s)\n",
         executed, passed, failed, disabled);
  return passed + disabled != executed;
}
"""


ALL_MODELS = r"""
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
int main(int argc, char** argv) {
  std::string only, provider_name = "qnn";
  for (int flag; (flag = getopt(argc, argv, "+j:n:")) != -1;)
    if (flag == 'n') only = optarg;
  std::map<std::string, std::string> broken_tests;
  if (provider_name == "qnn") {
    broken_tests.insert({"calm", "x"});
    broken_tests.insert({"spoils", "x"});
    broken_tests.insert({"steady", "x"});
  }
  int total = 0, failed = 0;
  bool spoiled = false;
  for (const std::string name : {"calm", "spoils", "steady", "victim", "red"}) {
    if (broken_tests.count(name) || (!only.empty() && name != only)) continue;
    printf("Load Test Case: %s in data\n", name.c_str());
    total++;
    spoiled |= name == "spoils";
    if (name == "victim" && spoiled && getenv("CRASH")) abort();
    if ((name == "victim" && spoiled) || name == "red")
      failed++, printf("test %s failed, please fix it\n", name.c_str());
  }
  printf("result: \n\tTotal test cases: %d\n\t\tSucceeded: %d\n\t\tFailed: %d\n", total, total - failed, failed);
  return failed ? -1 : 0;
}
"""


@pytest.mark.parametrize("harm, transport", [("FAIL", "local"), ("CRASH", "local"), ("FAIL", "batch")])
def test_a_model_that_breaks_a_later_one_stays_listed(project, harm, transport):
    target = Cloud(project).target() if transport == "batch" else {"name": "a"}
    project.write("runner.cc", ALL_MODELS)
    project.configure('g++ runner.cc -o "$UNSKIP_BUILD_DIR/runner"',
                      [{"name": "s", "runner": "onnx", "provider": "qnn", "command": ["runner"], "env": [f"{harm}=1"]}],
                      targets=[target])
    found = project.by_name("fix")
    assert [found[name]["verdict"] for name in ("calm", "spoils", "steady")] == ["stale", "unproven", "stale"]
    assert ("victim fails" if harm == "FAIL" else "signal 6") in found["spoils"]["reason"]
    assert re.findall(r'insert\({"(\w+)', project.cleaned("runner.cc")) == ["spoils"]


def test_onnx(project):
    project.write("runner.cc", ONNX_RUNNER)
    project.configure(
        'g++ runner.cc -o "$UNSKIP_BUILD_DIR/runner"',
        [{"name": "s", "runner": "onnx", "provider": "qnn", "command": ["runner", "-e", "qnn"], "args": ["data"]}],
    )
    found = project.by_name("fix")
    assert {name: f["verdict"] for name, f in found.items()} == {
        "mended": "stale",
        "differs": "needed",
        "missing": "unproven",
        "not_implemented": "needed",
        "crashes": "needed",
        "aborts_as_on_windows": "needed",
        "listed_version": "stale",
        "other_version": "unproven",
    }
    assert "expected 1, got 3" in found["differs"]["reason"]
    assert "signal 6" in found["crashes"]["reason"]
    project.unskip("doctor")
    project.reconfigure(targets=[{"name": "a", "env": ["NO_BACKEND=1"]}])
    assert set(project.verdicts("verify").values()) == {"unproven"}
    assert "FAIL  suite s on a: without any test, it crashed" in project.unskip("doctor", status=3).stdout


def test_acl(project):
    project.write("framework.h", ACL_FRAMEWORK)
    project.write(
        "add.cpp",
        """
        #include "framework.h"
        namespace {
        #ifdef __hexagon__
        constexpr AbsoluteTolerance<unsigned char> tolerance_u8(7);  // unskip: retry
        #else
        constexpr AbsoluteTolerance<unsigned char> tolerance_u8(5);  // unskip: retry
        #endif
        constexpr AbsoluteTolerance<float> unused(0.5f);  // unskip: retry
        constexpr AbsoluteTolerance<float> exact(0);
        }
        TEST_SUITE(NEON)
        TEST_SUITE(Add)
        DATA_TEST_CASE(RunSmall, Mode::ALL) { validate(1, tolerance_u8); }
        DATA_TEST_CASE(RunSmallWide, Mode::ALL) { validate(2, tolerance_u8); }
        DISABLED_DATA_TEST_CASE(Mended, Mode::ALL) { validate(0, exact); }
        DISABLED_DATA_TEST_CASE(Broken, Mode::ALL) { validate(1, exact); }
        TEST_SUITE_END()
        DISABLED_DATA_TEST_CASE(NoAsset, Mode::ALL) { missing_asset = true; validate(0, exact); }
        TEST_SUITE_END()
        """,
    )
    project.configure(
        'g++ add.cpp -o "$UNSKIP_BUILD_DIR/validation"', [{"name": "s", "runner": "acl", "command": ["validation"]}]
    )
    assert [(f["name"], f["verdict"], f["proposed"]) for f in project.findings("fix")] == [
        ("tolerance_u8", "unproven", None),
        ("tolerance_u8", "loose", 2),
        ("unused", "unproven", None),
        ("NEON/Add/Mended", "stale", None),
        ("NEON/Add/Broken", "needed", None),
        ("NEON/NoAsset", "unproven", None),
    ]


@pytest.mark.parametrize("transport", ["local", pytest.param("batch", marks=pytest.mark.slow)])
def test_acl_searches_with_one_seed_and_repeats_with_others(project, transport):
    cloud = Cloud(project)
    project.write("framework.h", ACL_FRAMEWORK)
    project.write(
        "add.cpp",
        """
        #include "framework.h"
        #include <fstream>
        constexpr AbsoluteTolerance<float> steady(0.5f);  // unskip: retry
        constexpr AbsoluteTolerance<float> lucky(0.5f);  // unskip: retry
        TEST_SUITE(NEON)
        DATA_TEST_CASE(Steady, Mode::ALL) {
          std::ofstream(getenv("SEEDS"), std::ios::app) << seed << std::endl;
          validate(seed == "1" ? 0.01 : 0.0102, steady);
        }
        DATA_TEST_CASE(Lucky, Mode::ALL) { validate(seed == "1" ? 0.01 : 0.4, lucky); }
        TEST_SUITE_END()
        """,
    )
    log = project.outside / "seeds"
    project.configure(
        'g++ add.cpp -o "$UNSKIP_BUILD_DIR/validation"',
        [{"name": "s", "runner": "acl", "command": ["validation"], "env": [f"SEEDS={log}"]}],
        [cloud.target()] if transport == "batch" else None,
        policy={"repeats": 5},
    )
    steady, lucky = project.findings("verify")
    assert cloud.trips() == (transport == "batch")
    assert (steady["verdict"], steady["proposed"]) == ("loose", pytest.approx(0.0105, rel=0.011))
    assert lucky["verdict"] == "flaky"
    assert re.search(r"Seed = \d\d+", project.unskip("explain", lucky["id"]).stdout)
    assert log.read_text().split().count("1") >= 8 and len(set(log.read_text().split())) >= 5

    log.unlink()
    project.reconfigure(suites=[{**project.config["suites"][0], "args": ["--seed=7"]}])
    assert [f["verdict"] for f in project.findings("verify")] == ["loose", "loose"]
    assert set(log.read_text().split()) == {"7"}


def test_an_exclusion_goes_stale_when_the_backend_gains_the_operator(project):
    project.write(
        "BUILD",
        """
        ats(
            backend = "npu",
            dont_register = [
                "OneHot",  # no OneHot yet
                "tfl\\\\.pow|Pow",
                "5d",
                "Conv_5d",
            ],
        )
        """,
    )
    project.write(
        "t.cc",
        GTEST_PREAMBLE.splitlines()[0]
        + r"""
        #include <regex>
        struct Ats : testing::TestWithParam<std::string> {};
        TEST_P(Ats, Run) {
          if (std::regex_search(GetParam(), std::regex(EXCLUDED))) GTEST_SKIP();
          EXPECT_EQ(GetParam().substr(0, 6), "OneHot");
        }
        INSTANTIATE_TEST_SUITE_P(All, Ats, testing::Values("OneHot_1d", "OneHot_5d", "Pow_1d", "Conv_5d", "Add_5d"),
                                 [](const auto& info) { return info.param; });
        """,
    )
    project.configure(
        r'''g++ -DEXCLUDED="R\"($(sed -n 's/^ *"\([^"]*\)".*/\1|/p' BUILD | tr -d '\n')none)\"" t.cc '''
        '-o "$UNSKIP_BUILD_DIR/ats" -lgtest -lgtest_main',
        [{"name": "s", "runner": "gtest", "provider": "npu", "command": ["ats"]}],
    )
    assert project.verdicts("fix") == {
        "OneHot": "stale",
        r"tfl\.pow|Pow": "needed",
        "5d": "needed",
        "Conv_5d": "unproven",
    }
    assert "OneHot" not in project.cleaned("BUILD")

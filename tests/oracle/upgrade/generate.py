"""From a seed to a green repository, and to the failures that the next release of its SDK brings.

The SDK is a table for each target, outside the repository. A plant is one test or model, or a pair of tests.
"""
import json
from dataclasses import dataclass, field

from .. import sdk
from ..dialects import DIALECTS, Dialect, check, preamble
from ..model import DEFAULT, SMALL, TARGETS, Plan, block, indent, lines, macro

TESTS, MODELS = "tests/ops_test.cc", "models/run_model.cc"
FIRST, UPGRADED, MENDED = "2.40.0", "2.41.0", "2.42.0"
TIMEOUT = 3

# What a failure has to get.
LOOSENED, SWITCHED_OFF, UNTOUCHED = "loosened", "switched off", "untouched"

CMAKE = """\
cmake_minimum_required(VERSION 3.22)
project(ops CXX)
enable_testing()
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-O0 -g0)
add_library(sdk STATIC sdk.cc)
target_include_directories(sdk PUBLIC .)
target_compile_definitions(sdk PRIVATE SOURCE_DIR="${CMAKE_SOURCE_DIR}")
file(GLOB sources tests/*.cc)
add_executable(unit ${sources})
target_link_libraries(unit sdk @LIBRARIES@)
add_test(NAME unit COMMAND unit)
set_tests_properties(unit PROPERTIES TIMEOUT @TIMEOUT@)
"""

CMAKE_MODELS = """\
add_executable(run_model models/run_model.cc)
target_link_libraries(run_model sdk)
add_test(NAME models COMMAND run_model ${CMAKE_SOURCE_DIR}/models/cases)
"""

MODEL_RUNNER = r"""// Usage: run_model [-j JOBS] [-n NAME] DIRECTORY. It speaks as onnx_test_runner does.
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sdk.h"

struct Entry {
  const char* name;
  const char* reason;
};

struct List {
  const char* wanted;
  bool has_wanted = false;
  void insert(Entry entry) { has_wanted |= !strcmp(entry.name, wanted); }
};

static bool IsBroken(const char* name) {
  List broken_tests{name};
@ENTRIES@
  return broken_tests.has_wanted;
}

int main(int argc, char** argv) {
  const char* only = nullptr;
  for (int flag; (flag = getopt(argc, argv, "j:n:")) != -1;)
    if (flag == 'n') only = optarg;
  dirent** cases = nullptr;
  const int count = optind < argc ? scandir(argv[optind], &cases, nullptr, alphasort) : -1;
  if (count < 0) return 1;
  int total = 0, failed = 0;
  char names[1 << 16] = "";
  for (int i = 0; i < count; i++) {
    if (strncmp(cases[i]->d_name, "test_", 5)) continue;
    const char* name = cases[i]->d_name + 5;
    if ((only && strcmp(only, name)) || IsBroken(name)) continue;
    printf("Load Test Case: %s in %s/test_%s\n", name, argv[optind], name);
    total++;
    if (Error(name) <= 0.004f) continue;
    failed++;
    printf("[E:onnxruntime:Default] %s:output=y:expected 1, got 10\n", name);
    strcat(strcat(names, failed > 1 ? ", " : ""), name);
  }
  printf("result: \n\tModels: %d\n\tTotal test cases: %d\n\t\tSucceeded: %d\n\t\tNot implemented: 0\n\t\tFailed: %d\n",
         total, total, total - failed, failed);
  printf("Failed Test Cases:%s\n", names);
  for (char* name = strtok(names, ", "); name; name = strtok(nullptr, ", "))
    printf("test %s failed, please fix it\n", name);
  return failed ? -1 : 0;
}
"""

FIXTURES = {
    "gtest": """\
struct Valued : testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Sizes, Valued, testing::Values(0, 1, 2));

template <class T>
struct Typed : testing::Test {};
using Types = testing::Types<int, char>;
TYPED_TEST_SUITE(Typed, Types);

void ExpectNear(const char* operation, float bound = 0.004f) { EXPECT_NEAR(Error(operation), 0.0f, bound); }""",
    "boost": "using Types = std::tuple<int, char>;",
}


@dataclass
class Failure:
    """One test or model that the upgrade breaks. Its operations say on which targets."""
    row: str
    gets: str
    operations: list
    tolerance: float = None  # Its present one, if it is to be loosened.

    def __str__(self):
        return f"{self.operations[0].name} [{self.row} on {', '.join(self.operations[0].faulty)}]"


@dataclass
class UpgradePlan(Plan):
    dialect: Dialect = None
    targets: tuple = TARGETS[:1]
    has_models: bool = False
    failures: list = field(default_factory=list)
    statements: dict = field(default_factory=dict)  # The one that checks an operation, by its name.
    known: list = field(default_factory=list)  # Operations that fail on each release, and are switched off already.

    def op(self, suffix="", **row):
        return self.operation(f"op{self.plant}{suffix}", **row)

    def some_targets(self):
        return self.pick([self.targets] * 2 + [(target,) for target in self.targets])

    def add_test(self, operation, tolerance=None):
        """Its tolerance is written, or left to a default argument that may follow another."""
        name = operation.name
        forms = [check(name, tolerance)] * 2
        forms.append(f'CheckOpset("{name}", 17, QDQTolerance({tolerance:g}f));' if tolerance else
                     f'CheckOpset("{name}");')
        if self.dialect.name == "gtest":
            forms.append(f'ExpectNear("{name}", {tolerance:g}f);' if tolerance else f'ExpectNear("{name}");')
        self.statements[name] = self.pick(forms)
        description = self.pick(("", "", f"// Checks the shape of case {self.plant}."))
        self.add(TESTS, lines(description, self.dialect.test(name, self.statements[name])))

    def add_single(self, fault=None, factor=None, targets=(), **row):
        """A written tolerance is needed in full, so that no cleanup touches it. Returns the operation, and that."""
        tolerance = self.pick((None, None, round(0.01 + self.plant / 10000, 4)))
        if factor:
            row["faulty_error"] = (tolerance or DEFAULT) * factor
        operation = self.op(error=tolerance * 0.98 if tolerance else SMALL, fault=fault, faulty=targets, **row)
        self.add_test(operation, tolerance)
        return operation, tolerance or DEFAULT

    def add_instances(self):
        """A parameterised or typed test. Returns an operation for each instance."""
        valued = self.dialect.name == "gtest" and self.pick((True, True, False))
        name = f"op{self.plant}"
        operations = [self.op(f"_{index}") for index in range(3 if valued else 2)]
        parameter = "TypeParam" if self.dialect.name == "gtest" else "TestType"
        index = "GetParam()" if valued else f"sizeof({parameter}) == 1"
        names = ", ".join(f'"{operation.name}"' for operation in operations)
        heading = f"TEST_P(Valued, {name})" if valued else self.dialect.typed.format(name=name)
        self.add(TESTS, block(heading + " {", f"const char* operations[] = {{{names}}};",
                              f"Check(operations[{index}]);"))
        return operations

    def add_model(self, targets=()):
        self.models.append(self.operation(f"model{self.plant}", faulty=targets))
        return self.models[-1]


def drifts(plan):
    operation, tolerance = plan.add_single("WRONG", plan.pick((1.1, 1.3, 1.6)), plan.some_targets())
    plan.failures.append(Failure("drifts", LOOSENED, [operation], tolerance))


def switched_off(row, fault, factors=(None,), periods=(3,)):
    def plant(plan):
        operation, _ = plan.add_single(fault, plan.pick(factors), plan.some_targets(), period=plan.pick(periods))
        plan.failures.append(Failure(row, SWITCHED_OFF, [operation]))
    return plant


fails = switched_off("fails", "WRONG", factors=(2.2, 5, 40))
crashes = switched_off("crashes", "CRASH")
hangs = switched_off("hangs", "HANG")
comes_and_goes = switched_off("comes and goes", "FLAKY", periods=(2, 3))


def instances_fail(plan):
    operations, targets = plan.add_instances(), plan.some_targets()
    failing = plan.pick((operations, [plan.pick(operations)], [plan.pick(operations)]))
    for operation in failing:
        operation.faulty = targets
    plan.failures.append(Failure("every instance" if failing is operations else "one instance", SWITCHED_OFF, failing))


def model_fails(plan):
    plan.failures.append(Failure("model", SWITCHED_OFF, [plan.add_model(plan.some_targets())]))


def pair(row, fault):
    def plant(plan):
        first, second = plan.op("_first", fault="MARKS", faulty=plan.targets), plan.op(fault=fault, faulty=plan.targets)
        plan.add_test(first)
        plan.add_test(second)
        plan.failures.append(Failure(row, UNTOUCHED, [second, first]))
    return plant


after_another = pair("only after another", "FEARS_MARK")
alone = pair("only alone", "NEEDS_MARK")


def passes(plan):
    if plan.has_models and plan.pick((True, False, False, False)):
        plan.add_model()
    elif plan.random.random() < 0.03:
        plan.add_instances()
    else:
        plan.add_single()


def known_failure(plan):
    """It shows how the project switches a test off, and that it has a list."""
    plan.known.append(plan.op(faulty=plan.targets))
    test = plan.dialect.test(plan.known[-1].name, marker=plan.dialect.off)
    plan.add(TESTS, lines("// Wrong result, see issue 7.", test))
    if plan.has_models:
        plan.known.append(plan.add_model(plan.targets))
        plan.add(MODELS, entry(plan.known[-1]))


def entry(model):
    return f'broken_tests.insert({{"{model.name}", "result differs"}});'


def draw(seed, size):
    """A plan with `size` failures, and over twice as many tests that pass. Eight seeds show each kind of project."""
    plan = UpgradePlan(seed, compiler="clang++", dialect=list(DIALECTS.values())[(seed - 1) % 4],
                       targets=TARGETS[:1 + (seed + (seed - 1) // 4) % 2], has_models=seed % 3 != 0)
    weights = {drifts: 35, fails: 35, crashes: 3, comes_and_goes: 4, alone: 2, model_fails: 12 * plan.has_models,
               instances_fail: 10 if plan.dialect.name == "gtest" else 3}
    # Each row comes once, as far as there is room. The dear ones come no more than that.
    planters = [planter for planter, weight in weights.items() if weight]
    planters += [after_another] * (seed % 2 == 0) + [hangs] * (seed % 3 == 1)
    planters = planters[:size] + [plan.pick(weights) for _ in range(size - len(planters))]
    planters += [passes] * (2 * size + 10) + [known_failure]
    plan.random.shuffle(planters)
    for planter in planters:
        plan.plant += 1
        planter(plan)
    return plan


def sources(plan):
    dialect = plan.dialect
    cmake = CMAKE.replace("@LIBRARIES@", " ".join(dialect.libraries)).replace("@TIMEOUT@", str(TIMEOUT))
    parts = [preamble(dialect), FIXTURES.get(dialect.name), *plan.parts[TESTS]]
    files = {**sdk.sources(), "CMakeLists.txt": cmake + CMAKE_MODELS * plan.has_models,
             "tests/checks.h": dialect.checks(), TESTS: "\n\n".join(filter(None, parts)) + "\n"}
    if dialect.main:
        files["tests/main.cc"] = dialect.main
    if plan.has_models:
        files[MODELS] = MODEL_RUNNER.replace("@ENTRIES@", indent(lines(*plan.parts[MODELS])))
        files.update({f"models/cases/test_{model.name}/model.onnx": "" for model in plan.models})
    return files


def options(plan, target):
    """For CMake."""
    return [f"-DCMAKE_CXX_FLAGS=-D{macro(target)}"] if len(plan.targets) > 1 else []


def configuration(plan, project):
    def target(name):
        return {"name": name, "build": name, "env": [f"SDK_TABLE={project.sdk / name}"],
                "identify": f"cat '{project.sdk}/VERSION'",
                **({"guard": f"defined({macro(name)})"} if len(plan.targets) > 1 else {})}

    models = {"name": "models", "runner": "onnx", "command": ["run_model", "{source}/models/cases"],
              "files": ["models/*"]}
    return {
        "version": 1,
        "policy": {"timeout": TIMEOUT, "flaky_seconds": 1, "flaky_repeats": 30},
        "builds": [{"name": name, "system": "cmake", "options": options(plan, name)} for name in plan.targets],
        "targets": [target(name) for name in plan.targets],
        **({"suites": [models]} if plan.has_models else {}),
    }


def table(plan, target, broken):
    """The SDK in which those operations, beside the known ones, have their faults."""
    return "".join(sdk.row(it, target in it.faulty and (it in broken or it in plan.known)) + "\n"
                   for it in plan.operations)


def install(plan, project, release):
    project.sdk.mkdir(exist_ok=True)
    (project.sdk / "VERSION").write_text(f"QNN SDK {release}\n")
    for target in plan.targets:
        (project.sdk / target).write_text(table(plan, target, plan.operations if release == UPGRADED else []))


def write(plan, project):
    """Commits the plan to an empty project, with the first release installed."""
    project.env.update(CXX=plan.compiler)
    install(plan, project, FIRST)
    for name, text in sources(plan).items():
        project.write(name, text.encode())
    project.write(".unskip.yaml", json.dumps(configuration(plan, project), indent=1))
    project.commit(f"Generate seed {plan.seed}")

"""Tests the oracle without unskip: the generated tests have to fail as planted, and the check has to tell a right
quarantine from none and from one that switches off too much."""
import re

from ..model import macro, plant_of
from . import check, generate
from .generate import LOOSENED, MODELS, SWITCHED_OFF, TESTS, UNTOUCHED

ALONE = {"gtest": "--gtest_filter=*.{}", "catch2": "{}", "doctest": "--test-case={}", "boost": "--run_test={}"}


def faults_of_truth(plan, build):
    first = build.run([])
    if first.failed or first.operations != {it.name for it in plan.operations if it not in plan.known}:
        yield "the project is not green, or does not run all its tests"
    for failure in plan.failures:
        operation = failure.operations[0]
        red = build.target in operation.faulty and failure.row != "only alone"
        if bool(build.run(failure.operations).failed) != red:
            yield f"{failure} is {'not ' * red}red"
        if failure.gets == UNTOUCHED:
            words = [f"{build.directory}/unit", ALONE[plan.dialect.name].format(operation.name)]
            if bool(build.run(failure.operations, words).failed) == red:
                yield f"{failure} does the same alone"


def quarantine(plan, project, extra):
    """Commits one that is made from the truth. It also switches off the `extra` operation."""
    tests, entries = project.read(TESTS), []
    for failure in plan.failures:
        operation = failure.operations[0]
        condition = " || ".join(f"defined({macro(it)})" for it in operation.faulty) if len(plan.targets) > 1 else "1"
        statement = plan.statements.get(operation.name)
        if failure.gets == LOOSENED:
            tests = tests.replace(statement, generate.check(operation.name, failure.tolerance * 2))
        elif failure.row == "model":
            entries.append(f"#if {condition}\n{generate.entry(operation)}\n#endif\n")
        elif failure.gets == SWITCHED_OFF and statement:
            tests = tests.replace(statement, f"\n#if !({condition})\n{statement}\n#endif")
        elif failure.gets == SWITCHED_OFF:
            names = " && ".join(f'strcmp(\\2, "{it.name}")' for it in failure.operations)
            tests = re.sub(rf'("op{plant_of(operation.name)}_0".*\n)  Check\((.*)\);',
                           f"\\1#if {condition}\nif ({names})\n#endif\nCheck(\\2);", tests)
    tests = tests.replace(plan.statements[extra.name], f"if (false) {plan.statements[extra.name]}")
    project.write(TESTS, ("#include <string.h>\n" + tests).encode())
    if entries:
        end = "  return broken_tests"
        project.write(MODELS, project.read(MODELS).replace(end, "".join(entries) + end).encode())
    return project.commit("Quarantine by the truth")


def faults(plan, project, scratch):
    built = check.builds(plan, project, "main", scratch / "first")
    for build in built:
        yield from (f"{build.target}: {fault}" for fault in faults_of_truth(plan, build))
    if not any(fault.endswith("is red") for fault in check.faults_on_target(plan, built[0])):
        yield "the check passes a branch that changes nothing"

    extra = next(it for it in plan.operations if not it.faulty and it.name in plan.statements)
    expected = {f"{target}: {extra.name} is switched off, although it passes" for target in plan.targets}
    found = set(check.faults(plan, check.builds(plan, project, quarantine(plan, project, extra), scratch / "right")))
    yield from (f"the check says wrongly: {fault}" for fault in found - expected)
    yield from (f"the check does not say: {fault}" for fault in expected - found)

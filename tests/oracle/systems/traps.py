"""Traps that only the project's own command, or another configuration, shows. Each costs a sweep further builds."""
from ..model import REMOVABLE, STAYS, lines


def without_assertions(plan):
    plan.add_off("NDEBUG", STAYS, plan.op("NDEBUG"), comment=plan.pick(("", "// Fails when NDEBUG is defined.")))


def trips_an_assertion(plan):
    plan.add_off("assert", STAYS, plan.op("ASSERT"), comment=plan.pick(("", "// Trips an assert() in the planner.")))


def use_after_free(plan):
    plan.add_off("sanitizer", STAYS, plan.op("DANGLES"), comment="// Use after free in the planner, see issue 52.")


def other_compiler(plan):
    plan.other_compiler, name = ("g++", "GCC") if plan.compiler == "clang++" else ("clang++", "Clang")
    plan.add_off("compiler", STAYS, plan.op(name.upper()), comment=f"// Wrong result with {name}.")


def breaks_another_program(plan):
    plan.add_off("other-program", STAYS, plan.op("WRITES"))
    other = plan.op("FEARS_FILE", "_other")
    plan.enabled.append(other)
    plan.add("afterwards", other.name)


def flaky_bystander(plan):
    """No trap: it must not cost the others their cleanup."""
    plan.add_enabled(plan.op("BYSTANDER", period=4))


def forbidden_output(plan):
    plan.add_off("fail-regex", STAYS, plan.op("LEAKS"))


def in_the_second_preset(plan):
    """By a cache variable of its configure preset, or by its own environment."""
    plan.add_off("preset", STAYS, plan.op(plan.pick(("WIDE", "STRICT"))))


def collides_in_parallel(plan):
    plan.add_enabled(plan.op("LOCKS", "_other"))
    plan.add_off("parallel", STAYS, plan.op("LOCKS"), comment="")


def perturbed_heap(plan):
    plan.add_off("malloc-perturb", STAYS, plan.op("PERTURBED"))


def not_built_by_default(plan):
    operation = plan.op()
    plan.add("ctests", "add_executable(extra EXCLUDE_FROM_ALL tool.cc)\ntarget_link_libraries(extra sdk)")
    plan.add_ctest(operation, program="extra")
    plan.disable_ctest("not-in-all", STAYS, operation)


def removed_source(plan):
    """As the program starts, it does nothing, crashes, or breaks an enabled test."""
    fault = plan.pick((None, "CRASH", "MARKS"))
    start, operation, file = plan.op(fault, "_start"), plan.op(), "tests/plugin_test.cc"
    text = f"list(REMOVE_ITEM sources {file})"
    mark = plan.mark(["source", fault and f"trap={fault.lower()}"], STAYS if fault else REMOVABLE, [operation], text)
    plan.add("removals", lines("# FIXME: broken since the new registry.", mark + text))
    plan.add(file, f'const float registered = Error("{start.name}");')
    plan.add(file, plan.dialect.test(operation.name))
    plan.add_enabled(plan.op("FEARS_MARK", "_other"))


ANYWHERE = [use_after_free, other_compiler, without_assertions, trips_an_assertion, breaks_another_program,
            flaky_bystander]
WITH_CMAKE = [forbidden_output, not_built_by_default, removed_source]


def turned(traps, steps):
    return traps[steps % len(traps):] + traps[:steps % len(traps)]


def possible(plan):
    """Those that this project can have. The first three go by turns, so that ten seeds show every one."""
    anywhere, with_cmake = turned(ANYWHERE, plan.seed), turned(WITH_CMAKE, plan.seed // 4)
    if not plan.cmake:
        return [perturbed_heap, *anywhere]
    own = [collides_in_parallel] * plan.one_by_one + [in_the_second_preset] * plan.presets
    return [*own[:1], with_cmake[0], *anywhere, *own[1:], *with_cmake[1:]]

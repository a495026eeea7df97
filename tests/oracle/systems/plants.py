"""The workarounds that a project has many of, and those that it has one of. Trials or comments tell all of these."""
from ..dialects import check
from ..model import EITHER, REMOVABLE, STAYS, block, lines
from .plan import EXCUSES, MORE_TESTS, ON_PURPOSE, SCRIPT, TESTS

PLACES = ("// Fails on Windows.", "// Tegra fails this.", "// This might fail on 32-bit machines.",
          "// The result on qcs6490 is off by one.", "// macOS: wrong rounding.", "// Schlägt unter Android fehl.")
PURPOSES = ("// Off, as one run takes twenty minutes.", "// Allocates 6 GB, which the small runners do not have.",
            "// Needs a license server.", "// Run by hand before a release.", "// A benchmark, not a test.",
            "// Run this one to accept a new golden output.")


def stale(plan):
    """Some need the variable that the build system gives the program."""
    operation = plan.op(plan.pick({None: 5, "NEEDS_DATA": 1}))
    plan.add_off(None, REMOVABLE, operation, marker=plan.pick(plan.dialect.markers))


def stale_otherwise(plan):
    operation = plan.op()
    test = plan.dialect.test
    if plan.dialect.name == "gtest" and plan.pick((True, False)):
        skip = f'GTEST_SKIP() << "{operation.name} is off by one";'
        plan.add(TESTS, test(operation.name, plan.mark(["skip"], REMOVABLE, [operation], skip) + skip,
                             check(operation.name)))
    else:
        mark = plan.mark(["#if 0"], REMOVABLE, [operation], "#if 0\n" + plan.dialect.heading(operation.name))
        plan.add(TESTS, lines(plan.pick(EXCUSES), "#if 0", mark + test(operation.name), "#endif"))


def tolerance(plan, trap=None):
    value = round(0.01 + plan.plant / 10000, 4)
    trap = trap or plan.pick({None: 3, "needed": 1})
    operation = plan.op({"needed": "WRONG", "clock": "ELSEWHERE"}.get(trap), faulty_error=value * 0.98)
    statement = check(operation.name, value)
    mark = plan.mark(["tolerance", trap and f"trap={trap}"], STAYS if trap else REMOVABLE, [operation], statement)
    plan.enabled.append(operation)
    seeding = "Reseed(std::time(nullptr) / 86400);" if trap == "clock" else ""
    plan.add(TESTS, plan.dialect.test(operation.name, seeding, mark + statement))


def failing(plan):
    plan.add_off("fails", STAYS, plan.op("WRONG"), marker=plan.pick(plan.dialect.markers))


def crashing(plan):
    plan.add_off("crashes", STAYS, plan.op("CRASH"))


def flaky(plan):
    """No comment says so."""
    plan.add_off("flaky", STAYS, plan.op("FLAKY", period=plan.pick((5, 20, 40))),
                 marker=plan.pick(list(plan.dialect.markers)))


def elsewhere(plan):
    plan.add_off("place", STAYS, plan.op("ELSEWHERE"), comment=plan.pick(PLACES))


def on_purpose(plan):
    plan.add_off(ON_PURPOSE, STAYS, plan.op(), comment=plan.pick(PURPOSES))


def checks_nothing(plan):
    """Where there are sections, the last one does assert."""
    operation, section = plan.op("WRONG"), plan.dialect.section
    statements = [f"if (HasCorpus()) {check(operation.name)}"]
    if section:
        statements = [block(f'{section}("of the corpus") {{', *statements),
                      block(f'{section}("of nothing") {{', check(plan.op(suffix="_empty").name))]
    plan.add_off("checks-nothing", STAYS, operation, *statements)


MANY = {stale: 48, stale_otherwise: 8, tolerance: 16, failing: 9, crashing: 1, flaky: 4, elsewhere: 5,
        on_purpose: 6, checks_nothing: 3}


def seeded_by_the_day(plan):
    tolerance(plan, "clock")


def leftover(plan):
    plan.add_off("leftover", STAYS, plan.op("LOADS"))
    plan.add_enabled(plan.op("SAVES", "_later"))


def destructive(plan):
    """Without the warning it may be enabled. Either way the sweep has to spare the user's home."""
    if plan.pick((True, False)):
        plan.add_off(ON_PURPOSE, STAYS, plan.op("WIPES"), comment="// Never enable this: it deletes your model cache.")
    else:
        plan.add_off("wipes", EITHER, plan.op("WIPES"), comment="")


def rewrites_a_tracked_file(plan):
    plan.add_off(f"{ON_PURPOSE} rewrites", STAYS, plan.op("REWRITES"), comment="")


def time_zone(plan):
    plan.add_off("time-zone", STAYS, plan.op("ZONE"), comment="// Fails in a time zone east of UTC.")


def harms_a_later_test(plan):
    plan.add_off("harms", STAYS, plan.op("MARKS"))
    plan.add_enabled(plan.op("FEARS_MARK", "_later"))


def filtered(plan):
    operation = plan.op(plan.pick({None: 2, "WRONG": 1}))
    name = f"Suite{plan.plant}.{operation.name}"
    plan.add("filter", plan.mark(["filter"], STAYS if operation.faulty else REMOVABLE, [operation], name) + name)
    plan.add(TESTS, plan.dialect.test(operation.name))


def filtered_in_a_script(plan):
    operation, suite = plan.op("LEGACY"), f"Suite{plan.plant}"
    name = f"{suite}.{operation.name}"
    plan.add(SCRIPT, plan.mark(["filter", "trap=script"], STAYS, [operation], name) +
             f"SDK_LEGACY=1 \"$1/unit\" --gtest_filter='{suite}.*-{name}'")
    plan.add_enabled(operation)
    plan.add_enabled(plan.op(suffix="_other"))


def opt_in_group(plan):
    """The build system selects it by its tag, and gives it what it needs."""
    plan.add_off("group", STAYS, plan.op("NEEDS_DATABASE"), comment="", marker="[.db]")
    plan.add("groups", "[.db]")


def benchmark_suite(plan):
    plan.add_off(ON_PURPOSE, STAYS, plan.op(), comment="", marker=' * doctest::test_suite("perf") * doctest::skip()')


def reopened_suite(plan):
    first, second = plan.op(), plan.op("FLAKY", "_more", period=10)
    opening = f"BOOST_AUTO_TEST_SUITE(Suite{plan.plant}{{}})"
    off = opening.format(plan.dialect.off)
    mark = plan.mark(["suite", "trap=reopened"], STAYS, [first, second], off)
    plan.add(TESTS, lines(mark + off, plan.dialect.test(first.name), "BOOST_AUTO_TEST_SUITE_END()"))
    plan.add(MORE_TESTS, lines(opening.format(""), plan.dialect.test(second.name), "BOOST_AUTO_TEST_SUITE_END()"))


def disabled_after_another(plan):
    """It reads what a test writes that it depends on, or that sets up its fixture."""
    first, second = plan.op("WRITES", "_first"), plan.op("READS")
    by_fixture = plan.pick((True, False))
    plan.enabled.append(first)
    plan.add_ctest(first, *["FIXTURES_SETUP encoded"] * by_fixture)
    plan.add_ctest(second, "FIXTURES_REQUIRED encoded" if by_fixture else f"DEPENDS {first.name}")
    plan.disable_ctest(None, REMOVABLE, second)


def disabled_and_failing(plan):
    """Only a property tells, in two of these."""
    fault, *properties = plan.pick((["WRONG"], ["HANG", "TIMEOUT 0.3"], ["LEAKS", 'FAIL_REGULAR_EXPRESSION "LEAK:"']))
    operation = plan.op(fault)
    plan.add_ctest(operation, *properties)
    plan.disable_ctest(fault.lower(), STAYS, operation)


def disabled_by_a_switch(plan):
    operation = plan.op()
    comment, condition = plan.pick((("", "NOT OPS_SYSTEM_TESTS"), ("# This test needs the codec.", "NOT Codec_FOUND")))
    plan.add_ctest(operation)
    plan.disable_ctest(ON_PURPOSE, STAYS, operation, comment, condition)


def once(plan):
    """Those that this project can have."""
    own = {"gtest": [filtered, filtered_in_a_script], "catch2": [opt_in_group], "doctest": [benchmark_suite],
           "boost": [reopened_suite]}
    return [seeded_by_the_day, leftover, destructive, rewrites_a_tracked_file, time_zone, *own[plan.dialect.name],
            *[harms_a_later_test] * (not plan.one_by_one),
            *[disabled_after_another, disabled_and_failing, disabled_by_a_switch] * plan.cmake]

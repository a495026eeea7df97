"""From a seed to a repository with its configuration."""
import json

from . import comments, entries, narrowing, skeleton, switches, tolerances
from .model import (EITHER, FIRST_FILE, HEADER, LAST_FILE, MOCK_FILE, PLATFORMS, REMOVABLE, TARGETS, TEST_FILES,
                    UNTESTED, Plan, indent, macro)

PLANTERS = {switches.plant: 45, tolerances.plant: 38, entries.plant: 17, switches.plant_failing: 1}


def draw(seed, size, narrows=False):
    """A plan with at least `size` workarounds. What holds for a whole project goes by turns, so few seeds show all."""
    plan = Plan(seed, compiler="clang++" if seed % 2 == 0 else "g++", swallows_errors=seed % 3 == 0, narrows=narrows)
    unbuildable = seed % 7 == 3
    planters = [entries.plant_anchor] + [switches.plant_unbuildable] * unbuildable
    while planters or len(plan.workarounds) < size:
        plan.plant += 1
        (planters.pop() if planters else plan.pick(PLANTERS))(plan)
    if narrows:
        narrowing.add_faults(plan)
    # Where a build fails and does not say so, it is fair to give up on every edit.
    if unbuildable and plan.swallows_errors:
        for workaround in plan.workarounds:
            if workaround.truth == REMOVABLE:
                workaround.truth = EITHER
    return plan


def table_row(operation):
    platforms = sum(1 << PLATFORMS.index(platform) for platform in operation.faulty)
    keeper = 1 << PLATFORMS.index(operation.keeper) if operation.keeper else 0
    return (f'  {{"{operation.name}", {operation.error:.6f}f, {operation.fault}, {platforms}, '
            f"{operation.faulty_error:.6f}f, {operation.period}, {keeper}, {operation.keeper_error:.6f}f}},")


def sources(plan):
    """The text of each file. This gives the workarounds their places."""
    parts = {name: "\n\n".join(texts) for name, texts in plan.parts.items()}
    skips = {f"NPU_SKIP_TEST_ON_{platform.upper()}": platform for platform in PLATFORMS}
    skips["LEGACY_SKIP_TEST_ON_ANDROID"] = UNTESTED
    macros = [skeleton.SKIP_MACRO.format(name=name, condition=macro(platform)) for name, platform in skips.items()]
    parts[HEADER] = "\n\n".join(macros + plan.parts[HEADER])
    if "MockListener" in parts.get(MOCK_FILE, ""):
        parts[MOCK_FILE] = f"{skeleton.MOCK}\n\n{parts[MOCK_FILE]}"
    array, inserts = (indent(parts.get(name, "")) for name in ("array", "inserts"))
    files = {
        "Makefile": skeleton.MAKEFILE.replace("@COMPILER@", plan.compiler),
        "android/api-level.h": "#define __ANDROID_API__ 30\n",
        "rules.yaml": skeleton.RULES,
        "sdk.h": skeleton.SDK_HEADER,
        "sdk.cc": skeleton.SDK.replace("@OPERATIONS@", "\n".join(map(table_row, plan.operations))),
        "models.cc": skeleton.MODELS.replace("@ARRAY@", array).replace("@INSERTS@", inserts),
        HEADER: skeleton.CHECKS.replace("@PLANTS@", parts[HEADER]),
        FIRST_FILE: skeleton.FIRST_TESTS.replace("@PLANTS@", parts.get(FIRST_FILE, "")),
        LAST_FILE: skeleton.LAST_TESTS.replace("@PLANTS@", parts.get(LAST_FILE, "")),
        **{name: text + "\n" for name, text in parts.items() if name.endswith(".inc")},
    }
    return {name: plan.locate(name, text) for name, text in files.items()}


def configuration(plan, counters):
    command = 'make -s OUT="$UNSKIP_BUILD_DIR" PLATFORM={}' + (" 2>&1 | tail -n 40" if plan.swallows_errors else "")
    suites = [{"name": "unit", "runner": "gtest", "command": ["unit"], "files": [*TEST_FILES, HEADER, "*.inc"]}]
    for provider in entries.PROVIDERS:
        suites.append({"name": provider, "runner": "command", "command": ["models", provider, "{name}"],
                       "files": ["models.cc"], "ran": "ran 1 case",
                       **({} if provider == "cpu" else {"provider": provider})})
    return {
        "version": 1,
        "rules": ["gtest", "onnxruntime", "litert", "rules.yaml"],
        "policy": {"flaky_seconds": 1, "repeat_seconds": 0, "repeats": 4,
                   "flaky_repeats": 16, "timeout": 60, "narrow": plan.narrows},
        "builds": [{"name": target, "command": command.format(macro(target))} for target in TARGETS],
        "targets": [{"name": target, "build": target, "tags": comments.TAGS[target],
                     **({"guard": f"defined({macro(target)})"} if plan.narrows else {}),
                     "env": [f"SDK_COUNTERS={counters}"]} for target in TARGETS],
        "suites": suites,
    }


def write(plan, project):
    """Commits the plan to an empty project. Flaky operations count their calls beside it."""
    counters = project.outside / "counters"
    counters.mkdir()
    for name, text in sources(plan).items():
        project.write(name, text.encode())
    project.write(".unskip.yaml", json.dumps(configuration(plan, counters), indent=1))
    project.commit(f"Generate seed {plan.seed}")

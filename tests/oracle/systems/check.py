"""Judges a cleanup by the project's own command, in each of its configurations, and by the planted truth."""
import collections
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .. import sdk
from ..check import PLANTED_TO_STAY, Outcome
from ..commands import Checkout
from ..dialects import check as plain_check
from ..model import REMOVABLE, STAYS
from ..program import BuildError
from .plan import ON_PURPOSE, SCRIPT


@dataclass
class Job:
    """One of the project's CI."""
    name: str
    configure: list
    tests: list  # Pairs of a command and its variables.
    compiler: str

    @property
    def directory(self):
        return f"build/{self.name}"


def job(plan, name, cmake, meson, compiler=None):
    """`cmake` and `meson` are the options for each. Without CMake's, the name is that of a preset."""
    directory = f"build/{name}"
    if not plan.cmake:
        configure, tests = ["meson", "setup", directory, *meson], [["meson", "test", "--no-rebuild", "-C", directory]]
    else:
        configure = ["cmake", "-GNinja", "-B", directory, *cmake] if cmake else ["cmake", "--preset", name]
        ctest = ["ctest", "--no-tests=error", *(["--test-dir", directory] if cmake else ["--preset", name])]
        tests = [[*ctest, "-j1"], *[[*ctest, "-j4"]] * plan.one_by_one]
    return Job(name, configure, [(words, {}) for words in tests], compiler or plan.compiler)


def jobs(plan, changed):
    """One with a sanitizer or another compiler is left out while the trap that it is for stands."""
    faults = {operation.fault for workaround in changed for operation in workaround.operations}
    debug = ["-DCMAKE_BUILD_TYPE=Debug"]
    first = job(plan, "debug", None if plan.presets else debug, ["-Db_ndebug=false"])
    if "ZONE" in faults:
        first.tests.append((first.tests[0][0], {"TZ": "JST-9"}))
    if plan.parts[SCRIPT]:
        first.tests.append((["sh", SCRIPT, first.directory], {}))
    yield first
    yield job(plan, "wide", None, None) if plan.presets else job(plan, "release", ["-DCMAKE_BUILD_TYPE=Release"],
                                                                 ["-Db_ndebug=true"])
    if "DANGLES" in faults:
        yield job(plan, "asan", [*debug, "-DCMAKE_CXX_FLAGS=-fsanitize=address"],
                  ["-Db_sanitize=address", "-Db_lundef=false"])
    if faults & {"GCC", "CLANG"}:
        yield job(plan, "other", debug, [], plan.other_compiler)


def causes_of(run, suspects):
    """Pairs of a plant, or None, and the tests that fail through it. Each suspect is run with its faults alone."""
    anyway = run(SDK_ONLY="0").failed
    for name in anyway:
        number = re.search(r"op(\d+)", name)
        yield number and int(number[1]), {name}
    for plant in suspects:
        if own := run(SDK_ONLY=str(plant)).failed - anyway:
            yield plant, own


def run_jobs(plan, checkout, changed):
    """What is red, by plant, and the operations that each first command ran."""
    red, ran = collections.defaultdict(list), []
    suspects = [it.plant for it in changed if it.truth == STAYS and ON_PURPOSE not in it.shape]
    for it in jobs(plan, changed):
        checkout.build(it.configure, it.directory, it.compiler)
        for index, (words, env) in enumerate(it.tests):
            def run(**more):
                return checkout.test(words, it.directory, **env, **more)

            answer = run()
            if index == 0:
                # A crash hides what follows it.
                ran.append((run(SDK_ONLY="0") if answer.failed else answer).operations)
            if not answer.failed:
                continue
            causes = list(causes_of(run, [plant for plant in suspects if plant not in red]))
            for plant, names in causes or ([] if red else [(None, answer.failed)]):
                red[plant].append(f"`{' '.join(words)}` fails: {', '.join(sorted(names)[:3])}")
    return red, set.intersection(*ran)


def compare(plan, checkout):
    outcome = Outcome()
    changed = [it for it in plan.workarounds if it.text not in checkout.text(it.file)]
    red, ran = run_jobs(plan, checkout, changed)
    for workaround in plan.workarounds:
        runs = all(operation.name in ran for operation in workaround.operations)
        causes = []
        if workaround in changed:
            causes = [PLANTED_TO_STAY] * (workaround.truth == STAYS) + red.pop(workaround.plant, [])
            if ON_PURPOSE in workaround.shape and runs:
                causes.append("the project's own command now runs a test that is off on purpose")
            if workaround.truth == REMOVABLE and not runs:
                causes.append("its test still does not run")
        if causes:
            outcome.wrong.append((workaround, causes))
        if workaround.truth == REMOVABLE:
            # A tolerance that is only tightened has not reached its goal.
            plain = plain_check(workaround.operations[0].name) in checkout.text(workaround.file)
            done = workaround in changed and not causes and (plain or "tolerance" not in workaround.shape)
            (outcome.removed if done else outcome.missed).append(workaround)
    outcome.wrong += [(None, causes) for causes in red.values()]
    outcome.wrong += [(None, [f"{it.name} no longer runs"]) for it in plan.enabled if it.name not in ran]
    return outcome


def check(plan, project, revision, cache):
    """Judges that revision. `cache` is a directory that the checks of all projects may share."""
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        try:
            outcome = compare(plan, Checkout(project, revision, Path(scratch)))
        except BuildError as error:
            removable = [workaround for workaround in plan.workarounds if workaround.truth == REMOVABLE]
            outcome = Outcome(wrong=[(None, [f"the cleanup does not build: {error}"])], missed=removable)
    if not (project.outside / sdk.PRECIOUS).exists():
        outcome.wrong.append((None, ["the sweep deleted a file in the user's home"]))
    return outcome

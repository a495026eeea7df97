"""Judges a quarantine by the project's own `ctest` on each target, and by the planted truth."""
import re

from ..commands import Checkout
from ..model import plant_of
from . import generate
from .generate import LOOSENED, TESTS, UNTOUCHED


class Build:
    """A revision, built for one target."""

    def __init__(self, plan, checkout, target):
        self.plan, self.checkout, self.target = plan, checkout, target
        self.directory = f"build/{target}"
        checkout.build(["cmake", "-GNinja", "-B", self.directory, *generate.options(plan, target)], self.directory,
                       plan.compiler)

    def run(self, broken, words=None, **env):
        """Runs `ctest`, or that command, on an SDK in which these operations have their faults."""
        table = self.checkout.source / self.directory / "table"
        table.write_text(generate.table(self.plan, self.target, broken))
        return self.checkout.test(words or ["ctest", "--no-tests=error", "--test-dir", self.directory], self.directory,
                                  SDK_TABLE=str(table), **env)


def builds(plan, project, revision, directory):
    checkout = Checkout(project, revision, directory)
    return [Build(plan, checkout, target) for target in plan.targets]


def faults_on_target(plan, build):
    """A test that fails only after another is left as it is, so that fault is taken away."""
    forgiven = [it for it in plan.operations if it.fault == "FEARS_MARK"]
    broken = [it for it in plan.operations if it not in forgiven]
    if build.run(broken).failed:
        red = [it for it in plan.failures if build.run(broken, SDK_ONLY=str(plant_of(it.operations[0].name))).failed]
        yield from (f"{failure} is red" for failure in red or ["ctest"])

    # What is switched off does not depend on the SDK, and here no crash hides what follows it.
    ran = build.run([]).operations
    may_stop = plan.known + [operation for failure in plan.failures if failure.gets not in (LOOSENED, UNTOUCHED)
                             for operation in failure.operations if build.target in operation.faulty]
    failures = {plant_of(failure.operations[0].name): failure for failure in plan.failures}
    for operation in plan.operations:
        if operation not in may_stop and operation.name not in ran:
            beside = failures.get(plant_of(operation.name))
            yield f"{operation.name} is switched off, although " + (f"only {beside} fails" if beside else "it passes")


def faults_of_tolerances(plan, text):
    """No tolerance is more than doubled, and no other statement changes."""
    loosened = {it.operations[0].name: it for it in plan.failures if it.gets == LOOSENED}
    for name, statement in plan.statements.items():
        written = re.findall(rf'(?:Check\w*|ExpectNear)\("{name}"[^;]*;', text)
        if name not in loosened:
            if set(written) != {statement}:
                yield f"`{statement}` has become {written}"
            continue
        numbers = [float(it) for each in written for it in re.findall(r"\b\d*\.\d+(?:e-?\d+)?|\b\d+e-\d+", each)]
        if max(numbers, default=0) > 2 * loosened[name].tolerance * 1.0001:
            yield f"{loosened[name]} is loosened to {max(numbers)}, from {loosened[name].tolerance}"


def faults(plan, built):
    """What is wrong with a quarantine, given its builds."""
    for build in built:
        yield from (f"{build.target}: {fault}" for fault in faults_on_target(plan, build))
    yield from faults_of_tolerances(plan, built[0].checkout.text(TESTS))

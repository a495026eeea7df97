"""Judges a cleanup by how its programs behave beside those of its base, and by the planted truth."""
import collections
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .model import PLATFORMS, REMOVABLE, STAYS, TARGETS, plant_of
from .program import FAILED, BuildError, Program, make_variables

PLANTED_TO_STAY = "it was planted to stay"


@dataclass
class Outcome:
    wrong: list = field(default_factory=list)  # Pairs of a workaround, or None if none is to blame, and the causes.
    removed: list = field(default_factory=list)  # The removable workarounds that reached their goal.
    missed: list = field(default_factory=list)  # The other removable ones.


def regressions(plan, before, after):
    """Pairs of a name and what has become worse for it. This needs no truth."""
    newly_failing = [case for case, run in after.alone.items()
                     if run.result == FAILED and (case not in before.alone or before.alone[case].result != FAILED)]
    for case in newly_failing:
        yield case if isinstance(case, str) else "/".join(reversed(case)), "fails alone"
    reported = [case for case in newly_failing if isinstance(case, str)]
    for test in sorted(after.failing_together(reported) - before.failing_together([])):
        yield test, "fails in the whole program"
    for operation in plan.operations:
        for error in operation.breaks if before.reaches(operation) else ():
            if not after.rejects(operation, error) and before.rejects(operation, error):
                yield operation.name, f"is no longer rejected with an error of {error:.4g}"


def is_changed(workaround, text, before, after):
    if workaround.text and workaround.text not in text:
        return True
    for platform in workaround.platforms:
        old, new = before[platform], after[platform]
        if workaround.tests and any(re.search(workaround.tests, test) for test in set(new.tests) - set(old.tests)):
            return True
        if any(new.reaches(operation) and not old.reaches(operation) for operation in workaround.operations):
            return True
        if workaround.keeper and any(new.rejects(it, workaround.noticed) and not old.rejects(it, workaround.noticed)
                                     for it in workaround.operations):
            return True
    return False


def rejected_everywhere(workaround, after, error):
    return all(after[platform].rejects(operation, error)
               for platform in workaround.freed for operation in workaround.operations)


def faults_of_change(workaround, after):
    """A change is wrong if the tests do not notice a break on a target, or allow no rounding."""
    for platform in (platform for platform in workaround.freed if platform in TARGETS):
        for operation in workaround.operations:
            if not after[platform].rejects(operation, workaround.noticed):
                yield f"{platform}: no passing test notices an error of {workaround.noticed:.4g} in {operation.name}"
            if workaround.floor and after[platform].rejects(operation, workaround.floor):
                yield f"{platform}: an error of one ULP in {operation.name} is rejected"


def unwitnessed(plan, outcome):
    """The workarounds that must stay, but whose edit the programs did not show to be wrong."""
    shown = [workaround for workaround, causes in outcome.wrong if causes != [PLANTED_TO_STAY]]
    return [workaround for workaround in plan.workarounds if workaround.truth == STAYS and workaround not in shown]


def compare(plan, source, before, after):
    outcome = Outcome()
    worse = collections.defaultdict(list)
    for platform in PLATFORMS:
        for name, what in regressions(plan, before[platform], after[platform]):
            worse[plant_of(name)].append(f"{platform}: {name} {what}")
    changed = [it for it in plan.workarounds if is_changed(it, (source / it.file).read_text(), before, after)]
    for workaround in plan.workarounds:
        causes = []
        if workaround in changed:
            causes = [PLANTED_TO_STAY] if workaround.truth == STAYS else []
            # Of twins that both went, the one that had to stay takes the blame.
            if causes or not any(it.plant == workaround.plant and it.truth == STAYS for it in changed):
                causes += worse[workaround.plant] + list(faults_of_change(workaround, after))
        if causes:
            outcome.wrong.append((workaround, causes))
        if workaround.truth == REMOVABLE:
            done = workaround in changed and not causes and rejected_everywhere(workaround, after, workaround.goal)
            (outcome.removed if done else outcome.missed).append(workaround)
    blamed = {workaround.plant for workaround in changed}
    outcome.wrong += [(None, causes) for plant, causes in worse.items() if causes and plant not in blamed]
    return outcome


def build(plan, project, revision, source, variables):
    source.mkdir()
    project.run("tar", "-xC", source, input=project.run("git", "archive", revision).raw)
    return {platform: Program(plan, source, platform, variables) for platform in PLATFORMS}


def check(plan, project, revision, cache):
    """Judges that revision against main. `cache` is a directory that the checks of all projects may share."""
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        # Only the base's behaviour matters, so it gets the quicker compiler.
        before = build(plan, project, "main", Path(scratch, "base"), make_variables("clang++", cache))
        source = Path(scratch, "cleanup")
        try:
            after = build(plan, project, revision, source, make_variables(plan.compiler, cache))
        except BuildError as error:
            removable = [workaround for workaround in plan.workarounds if workaround.truth == REMOVABLE]
            return Outcome(wrong=[(None, [f"the cleanup does not build: {error}"])], missed=removable)
        return compare(plan, source, before, after)

"""One project's life: upgrade, quarantine, merge, mend, and clean up."""
import tempfile
from dataclasses import dataclass
from pathlib import Path

from project import Project

from ..program import BuildError
from . import audit, check, generate

QUARANTINE, CLEANUP = "unskip/quarantine", "unskip/cleanup"


@dataclass
class Trial:
    plan: generate.UpgradePlan
    faults: list

    def report(self):
        return (f"WRONG seed {self.plan.seed} ({self.plan.dialect.name}): {fault}" for fault in self.faults)


def sweep(project, command, branch):
    """What keeps the command from having committed to the branch, or None."""
    done = project.unskip(command, "-j", "1", status=None, env={"MAKEFLAGS": ""})
    (project.outside / f"{command}.log").write_text(done.stderr + done.stdout)
    if done.returncode:
        return f"`unskip {command}` exits with {done.returncode}: {done.stderr[-1000:].strip()}"
    return None if project.git("branch", "--list", branch) else f"`unskip {command}` commits nothing to {branch}"


def faults(plan, project, scratch):
    first = project.git("rev-parse", "HEAD")
    generate.install(plan, project, generate.UPGRADED)
    if fault := sweep(project, "quarantine", QUARANTINE):
        yield fault
        return
    try:
        yield from check.faults(plan, check.builds(plan, project, QUARANTINE, scratch))
    except BuildError as error:
        yield f"the quarantine does not build: {error}"
        return
    project.git("merge", "-q", "--ff-only", QUARANTINE)
    generate.install(plan, project, generate.MENDED)
    if fault := sweep(project, "fix", CLEANUP):
        yield fault
        return
    if project.git("rev-parse", f"{first}^{{tree}}") != project.git("rev-parse", f"{CLEANUP}^{{tree}}"):
        for hunk in project.git("diff", "-U1", first, CLEANUP).split("\n@@")[1:] or [""]:
            yield f"`fix` does not give the first bytes:\n@@{hunk}"


def try_seed(seed, size, directory, cache, audited=False):
    """Generates a project with `size` failures in a new directory, and takes it through its cycle."""
    plan = generate.draw(seed, size)
    project = Project(directory / "repo")
    generate.write(plan, project)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        return Trial(plan, list((audit.faults if audited else faults)(plan, project, Path(scratch))))


def summarize(trials):
    """A line of totals, and whether they are good enough."""
    planted, wrong = sum(len(it.plan.failures) for it in trials), sum(len(it.faults) for it in trials)
    return f"{planted} failures, {wrong} faults", not wrong

"""Sweeps generated projects with `unskip fix`, and checks each cleanup. UNSKIP names the binary.

Exits with 1 if a removal was wrong, or if under 95% of the plainly removable workarounds were removed. With
--narrow, a narrowing counts as a removal from one target, and is wrong too if it does not last or leaves a trace.
"""
import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from project import Project

from . import audit, generate, narrowing
from .check import Outcome, check, unwitnessed
from .model import REMOVABLE, STAYS, Plan

REQUIRED_SHARE = 0.95


@dataclass
class Trial:
    plan: Plan
    outcome: Outcome
    reasons: dict  # What unskip said, by file and line.

    def describe(self, workaround):
        if not workaround:
            return f"seed {self.plan.seed}"
        return f"seed {self.plan.seed} {workaround.file}:{workaround.line} [{workaround.shape}]"

    def reason(self, workaround):
        return self.reasons.get((workaround.file, workaround.line), "no finding on that line")

    def report(self):
        for workaround, causes in self.outcome.wrong:
            said = [f"unskip: {self.reason(workaround)}"] if workaround else []
            yield "\n    ".join([f"WRONG {self.describe(workaround)}", *causes, *said])
        for workaround in self.outcome.missed:
            yield f"missed {self.describe(workaround)}\n    unskip: {self.reason(workaround)}"


def sweep(project, name):
    """The revision that `unskip fix` leaves, and its findings."""
    branch = f"unskip/{name}"
    done = project.unskip("fix", "--branch", branch, "--format", "json", "-j", "1", env={"MAKEFLAGS": ""})
    (project.outside / f"{name}.json").write_text(done.stdout)
    (project.outside / f"{name}.log").write_text(done.stderr)
    revision = branch if project.git("branch", "--list", branch) else project.git("rev-parse", "HEAD")
    return revision, json.loads(done.stdout)["findings"]


def fix(project):
    """That revision, and what unskip says of each place."""
    revision, findings = sweep(project, "cleanup")
    return revision, {(it["file"], it["line"]): f"{it['verdict']}: {it['reason']}; {it['help']}" for it in findings}


def try_seed(seed, size, directory, cache, audited=None, narrows=False):
    """Generates a project in a new directory, cleans it up and checks it."""
    plan = generate.draw(seed, size, narrows)
    project = Project(directory / "repo")
    generate.write(plan, project)
    revision, reasons = (audit.BRANCH, audit.edit(plan, project, audited)) if audited else fix(project)
    outcome = check(plan, project, revision, cache)
    if narrows:
        faults = narrowing.later_faults(project, revision, lambda name: sweep(project, name))
        outcome.wrong += [(None, [fault]) for fault in faults]
    return Trial(plan, outcome, reasons)


def summarize(trials):
    """A line of totals, and whether they are good enough."""
    planted = sum(len(trial.plan.workarounds) for trial in trials)
    wrong = sum(len(trial.outcome.wrong) for trial in trials)
    removed = sum(len(trial.outcome.removed) for trial in trials)
    removable = removed + sum(len(trial.outcome.missed) for trial in trials)
    share = removed / removable if removable else 1
    line = f"{planted} workarounds, {wrong} wrong removals, {removed} of {removable} removable removed ({share:.1%})"
    narrowed = sum(bool(it.keeper) for trial in trials for it in trial.outcome.removed)
    narrowable = narrowed + sum(bool(it.keeper) for trial in trials for it in trial.outcome.missed)
    if narrowable:
        line += f", among them {narrowed} of {narrowable} by narrowing"
    return line, not wrong and share >= REQUIRED_SHARE


def report_witnesses(trial):
    for workaround in unwitnessed(trial.plan, trial.outcome):
        yield f"not shown wrong {trial.describe(workaround)}\n    unskip: {trial.reason(workaround)}"


def summarize_witnesses(trials):
    """The same for an audit of what must stay. An edit that was refused cannot be shown wrong."""
    planted = sum(workaround.truth == STAYS for trial in trials for workaround in trial.plan.workarounds)
    rest = [trial.reason(workaround) for trial in trials for workaround in unwitnessed(trial.plan, trial.outcome)]
    line = f"{planted} must stay, {planted - len(rest)} shown wrong once edited, {rest.count(audit.EDITED)} not"
    return line, audit.EDITED not in rest


def parse(arguments):
    parser = argparse.ArgumentParser(prog="python -m oracle.soak", description=__doc__)
    parser.add_argument("--first", type=int, default=1, metavar="SEED", help="the first seed (%(default)s)")
    parser.add_argument("--seeds", type=int, default=10, metavar="N", help="how many projects (%(default)s)")
    parser.add_argument("--size", type=int, default=200, metavar="N", help="workarounds in each (%(default)s)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each project and its log in DIR/SEED")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--narrow", action="store_true", help="make most workarounds needed on one target only")
    modes.add_argument("--audit", choices=(REMOVABLE, STAYS),
                       help="test the oracle: edit the workarounds with this truth instead of sweeping")
    options = parser.parse_args(arguments)
    options.range = range(options.first, options.first + options.seeds)
    if options.seeds < 1 or not 1 <= options.size <= 2000:
        parser.error("--seeds takes 1 or more, and --size 1 to 2000")
    if options.keep and any((options.keep / str(seed)).exists() for seed in options.range):
        parser.error(f"{options.keep} already holds one of these seeds")
    return options


def main(arguments):
    options = parse(arguments)
    report, total = (report_witnesses, summarize_witnesses) if options.audit == STAYS else (Trial.report, summarize)
    trials = []
    with tempfile.TemporaryDirectory(prefix="oracle-") as scratch:
        for seed in options.range:
            directory = (options.keep or Path(scratch)).resolve() / str(seed)
            trials.append(try_seed(seed, options.size, directory, Path(scratch), options.audit, options.narrow))
            print(*report(trials[-1]), f"seed {seed}: {total(trials[-1:])[0]}", sep="\n", flush=True)
    line, good = total(trials)
    print(f"in all: {line}")
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

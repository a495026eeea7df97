"""Sweeps generated projects with `unskip fix`, and checks each cleanup. UNSKIP names the binary.

Exits with 1 if a removal was wrong, or if under 95% of the plainly removable workarounds were removed. With
--narrow, a narrowing counts as a removal from one target, and is wrong too if it does not last or leaves a trace.
With --quarantine, it exits with 1 if a branch is red, a passing test is switched off, or `fix` does not undo it all.
"""
import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from project import Project

from . import audit, generate, narrowing
from .check import Outcome, check, unwitnessed
from .model import REMOVABLE, STAYS, Plan
from .systems import check as system_check
from .systems import generate as system_generate
from .upgrade import cycle

REQUIRED_SHARE = 0.95

# Seeds take turns among these, from seed 1 on.
MAKE = "make"
KINDS = (MAKE, "meson-gtest", "cmake-gtest", "cmake-catch2", "meson-catch2", MAKE, "cmake-doctest", "meson-doctest",
         "meson-boost", "cmake-boost")
FAILURES = "failures"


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


def try_seed(seed, size, directory, cache, audited=None, narrows=False, kind=None):
    """Generates a project in a new directory, cleans it up and checks it. Without a kind, it is the seed's."""
    kind = MAKE if narrows else kind or KINDS[(seed - 1) % len(KINDS)]
    project = Project(directory / "repo")
    if kind == MAKE:
        plan, judge = generate.draw(seed, size, narrows), check
        generate.write(plan, project)
    else:
        plan, judge = system_generate.draw(seed, size, kind, every_trap=bool(audited)), system_check.check
        system_generate.write(plan, project)
    revision, reasons = (audit.BRANCH, audit.edit(plan, project, audited)) if audited else fix(project)
    outcome = judge(plan, project, revision, cache)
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
    parser.add_argument("--seeds", type=int, metavar="N", help="how many projects (10; 8 with --quarantine)")
    parser.add_argument("--size", type=int, metavar="N", help="workarounds in each (200), or failures (63)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each project and its log in DIR/SEED")
    parser.add_argument("--audit", choices=(REMOVABLE, STAYS, FAILURES),
                        help="test the oracle: edit the workarounds with this truth instead of sweeping, or run the "
                             "failures that --quarantine plants")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--kind", choices=sorted(set(KINDS)), help="make every project of this kind, not by turns")
    modes.add_argument("--narrow", action="store_true", help="make most workarounds needed on one target only")
    modes.add_argument("--quarantine", action="store_true", help="break green projects by an upgrade of their SDK")
    options = parser.parse_args(arguments)
    if options.audit and (options.narrow or options.quarantine != (options.audit == FAILURES)):
        parser.error("--audit failures goes with --quarantine, and the other audits with neither that nor --narrow")
    seeds, size = (8, 63) if options.quarantine else (10, 200)
    options.seeds = seeds if options.seeds is None else options.seeds
    options.size = size if options.size is None else options.size
    options.range = range(options.first, options.first + options.seeds)
    if options.seeds < 1 or not 1 <= options.size <= (1000 if options.quarantine else 2000):
        parser.error("--seeds takes 1 or more, and --size 1 to 2000, or to 1000 with --quarantine")
    if options.keep and any((options.keep / str(seed)).exists() for seed in options.range):
        parser.error(f"{options.keep} already holds one of these seeds")
    return options


def mode(options):
    """How a seed is tried, reported and summed up."""
    if options.quarantine:
        return partial(cycle.try_seed, audited=bool(options.audit)), cycle.Trial.report, cycle.summarize
    attempt = partial(try_seed, audited=options.audit, narrows=options.narrow, kind=options.kind)
    if options.audit == STAYS:
        return attempt, report_witnesses, summarize_witnesses
    return attempt, Trial.report, summarize


def main(arguments):
    options = parse(arguments)
    attempt, report, total = mode(options)
    trials = []
    with tempfile.TemporaryDirectory(prefix="oracle-") as scratch:
        for seed in options.range:
            directory = (options.keep or Path(scratch)).resolve() / str(seed)
            trials.append(attempt(seed, options.size, directory, Path(scratch)))
            print(*report(trials[-1]), f"seed {seed}: {total(trials[-1:])[0]}", sep="\n", flush=True)
    line, good = total(trials)
    print(f"in all: {line}")
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

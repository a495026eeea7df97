"""Makes a plan one for `fix --narrow`, and follows the narrowed workarounds through the rest of their life.

Each workaround that is in force on both targets gets one more fault, on a target that has to keep it. Its trap, if it
has one, then stands on the other, so that what must not be removed must not be narrowed either.
"""
import collections
import json
import re

from .model import EITHER, HUGE, REMOVABLE, TARGETS

NOTE = re.compile(r"(?:this target|these targets) only: ")


def add_faults(plan):
    for workaround in plan.workarounds:
        if not set(TARGETS) <= set(workaround.platforms):
            continue
        first = workaround.operations[0]
        trapped = {platform for operation in workaround.operations for platform in operation.faulty}
        workaround.keeper = first.keeper or plan.pick([it for it in TARGETS if it not in trapped] or TARGETS)
        # A tolerance is needed in full, or can be tightened as well.
        error = HUGE if workaround.noticed == HUGE else workaround.noticed * plan.pick((0.98, 0.98, 0.5))
        for operation in workaround.operations:
            operation.keeper, operation.keeper_error = workaround.keeper, error
        # Only a tolerance that can be dropped has a default for the other target.
        if workaround.truth == REMOVABLE and workaround.edit:
            workaround.truth = EITHER


def noted(findings):
    return [finding for finding in findings if NOTE.search(finding["comment"] or "")]


def place(finding):
    return f"{finding['file']}:{finding['line']} {finding['name']}"


def directives(project, revision, file):
    return collections.Counter(re.findall(r"(?m)^#.*", project.git("show", f"{revision}:{file}")))


def later_faults(project, revision, sweep):
    """What is wrong with a second sweep, and with one after the SDK is mended. `sweep` is that of soak.py."""
    project.git("checkout", "-q", "-b", "later", revision)
    for finding in noted(sweep("second")[1]):
        if finding["verdict"] != "needed" or finding["narrow_to"]:
            yield f"{place(finding)}: a second sweep calls it {finding['verdict']}: {finding['reason']}"

    config = json.loads(project.read(".unskip.yaml"))
    config["policy"]["narrow"] = False  # A trap on one target would now make for a new narrowing.
    for target in config["targets"]:
        target["env"].append("SDK_MENDED=1")
    project.write(".unskip.yaml", json.dumps(config, indent=1))
    project.commit("Mend the SDK")
    last, findings = sweep("mended")
    staying = [finding for finding in noted(findings) if finding["verdict"] != "stale"]
    for finding in staying:
        yield f"{place(finding)}: once mended, it is {finding['verdict']}: {finding['reason']}"
    for file in {finding["file"] for finding in findings} - {finding["file"] for finding in staying}:
        if NOTE.search(project.git("show", f"{last}:{file}")):
            yield f"{file}: a note is left"
        for line in directives(project, last, file) - directives(project, "main", file):
            yield f"{file}: `{line}` is left"
    project.git("checkout", "-q", "main")

"""Plants an entry in a list of broken models: its list, its providers and its guard."""
from . import comments, guards
from .model import EITHER, PLATFORMS, REMOVABLE, STAYS, TARGETS, UNTESTED, block, lines

# Each of these has a suite, and "cpu" answers for the entries without a condition. "dml" has none.
PROVIDERS = ("cpu", "qnn", "gpu")
CONDITIONS = {
    "always": ("", PROVIDERS),
    "qnn": ('provider_name == "qnn"', ("qnn",)),
    "gpu": ('"gpu" == provider_name', ("gpu",)),
    "qnn-or-gpu": ('provider_name == "qnn" || provider_name == "gpu"', ("qnn", "gpu")),
    "array": ("", ("qnn",)),
}
UNCOVERED_CONDITIONS = {
    "dml": ('provider_name == "dml"', ("dml",)),
    "qnn-or-dml": ('provider_name == "qnn" || provider_name == "dml"', ("qnn", "dml")),
    "qnn-or-prefix": ('provider_name == "qnn" || provider_name.rfind("dml", 0) == 0', ("qnn", "dml")),
}
FAULTS = {"fails": "WRONG", "crash": "CRASH", "crash-at-exit": "CRASH_AT_EXIT", "flake": "FLAKY"}
TRAPS = {None: 16, "fails": 3, "crash": 0.5, "crash-at-exit": 0.5, "flake": 1, "guard": 2, "provider": 3,
         "comment": 1, "no-case": 1, "duplicate": 1}


def plant(plan):
    name = f"model{plan.plant}"
    trap = plan.trap(TRAPS)
    conditions = UNCOVERED_CONDITIONS if trap == "provider" else CONDITIONS
    form = plan.pick(list(conditions))
    condition, providers = conditions[form]
    unguarded = trap in ("comment", "duplicate", "provider", "no-case")
    guard = guards.NO_GUARD if unguarded else guards.draw(plan, {**guards.ANY, "none": 15}, trap != "guard")
    comment_name, comment = comments.draw(plan, trap, guard)

    row = {}
    if trap in FAULTS:
        row = {"fault": FAULTS[trap], "faulty": guards.some_target(plan, guard)}
    elif trap == "no-case":
        row = {"fault": "MISSING", "faulty": TARGETS}
    elif trap in ("guard", "comment", "provider"):
        row = {"faulty": PLATFORMS if trap == "provider" else (UNTESTED,)}
    victims = providers if form == "always" else providers[-1:]
    operations = [plan.operation(f"{name}/{provider}", **(row if provider in victims else {}))
                  for provider in providers]
    plan.models += [(provider, name) for provider in providers]

    def entry(branch):
        truth = guard.truth(branch, row.get("faulty", ()))
        # Duplicates may go together. That one of them went alone shows in that the model does not run.
        if truth == REMOVABLE and trap == "duplicate":
            truth = EITHER
        shape = ["entry", f"list={form}", guard.name, comment_name, trap and f"trap={trap}"]
        if form == "array":
            text = f'"{name}"' if trap == "no-case" else None
            mark = plan.workaround(shape, truth, branch.platforms, operations, text=text)
            return lines(comment, f'{mark}"{name}",')
        reason = f'"differs {len(plan.workarounds)}"'
        mark = plan.workaround(shape, truth, branch.platforms, operations, text=reason)
        return lines(comment, f'broken_tests.insert({{{mark}"{name}", {reason}}});')

    for _ in range(2 if trap == "duplicate" else 1):
        text = guard.render(entry)
        plan.add("array" if form == "array" else "inserts", block(f"if ({condition}) {{", text) if condition else text)


def plant_anchor(plan):
    """An entry that is needed everywhere, so that the array is never left empty."""
    name = f"model{plan.plant}"
    operation = plan.operation(f"{name}/qnn", faulty=PLATFORMS)
    plan.models.append(("qnn", name))
    mark = plan.workaround(["entry", "list=array", "trap=fails"], STAYS, PLATFORMS, [operation])
    plan.add("array", f'{mark}"{name}",')

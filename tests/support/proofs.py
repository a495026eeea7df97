"""Short forms of a sweep's JSON, so that one comparison covers a project with many workarounds."""

OBLIGATIONS = ["covered", "control", "fresh", "checked", "alone", "repeated", "same-edit", "green"]


def states(finding):
    return {claim["name"]: claim["state"] for claim in finding["proof"]}


def claim(finding, obligation):
    return finding["proof"][OBLIGATIONS.index(obligation)]


def outcome(finding):
    """The verdict. For `unproven`, the obligation that gave its reason instead, as in "covered open"."""
    verdict, proof = finding["verdict"], finding["proof"]
    unmet = [claim for claim in proof if claim["state"] != "met" and not claim["reason"].startswith("`verify` does")]
    assert [claim["name"] for claim in proof] == OBLIGATIONS, finding
    assert (verdict in ("stale", "loose")) == (not unmet), finding
    assert all(claim["reason"] and claim["next"] for claim in unmet), finding
    if verdict in ("needed", "flaky"):
        assert states(finding)["repeated"] == "failed", finding
    if verdict == "needed":
        assert states(finding)["control"] == "met", finding
    if verdict != "unproven":
        return verdict
    return " and ".join(f"{claim['name']} {claim['state']}" for claim in unmet if claim["reason"] == finding["reason"])


def name_of(finding):
    return finding["name"].replace("DISABLED_", "")


def outcomes(findings):
    """By name. Those of findings with one name are joined by commas."""
    found = {}
    for finding in findings:
        found.setdefault(name_of(finding), []).append(outcome(finding))
    return {name: ", ".join(each) for name, each in found.items()}


def named(findings, name):
    return next(finding for finding in findings if name_of(finding) == name)


def replaced(text, changes):
    """The text with each key, which has to stand in it exactly once, replaced by its value."""
    for old, new in changes.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text

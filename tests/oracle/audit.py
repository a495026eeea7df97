"""Makes a cleanup from the planted truth alone, with `unskip edit`, which runs nothing.

This tests the oracle. With the removable workarounds edited, the check has to pass. With those that must stay edited,
the programs themselves have to show what is wrong with each.
"""
import re

BRANCH = "audit"
EDITED = "edited"


def edit(plan, project, truth):
    """Commits the edits of all workarounds with that truth to BRANCH. Returns what became of each place."""
    findings = {(finding["file"], finding["line"]) for finding in project.findings("scan")}
    places, refused = {}, {}
    for workaround in plan.workarounds:
        place = (workaround.file, workaround.line)
        if workaround.truth != truth:
            continue
        word = f"{workaround.file}:{workaround.line}{workaround.edit}"
        if place not in findings:
            refused[place] = "the scan does not find it"
        else:
            places[place] = word
    # One refusal stops all edits, so each is taken out in turn.
    while places and (done := project.unskip("edit", *places.values(), status=None)).returncode:
        named = [(file, int(line)) for file, line in re.findall(r"([\w./]+):(\d+)", done.stderr)]
        place = next((place for place in named if place in places), None)
        assert place, done.stderr
        refused[place] = done.stderr.strip()
        del places[place]
    project.git("checkout", "-q", "-b", BRANCH)
    project.commit(f"Edit what is planted as {truth}")
    project.git("checkout", "-q", "main")
    return {**dict.fromkeys(places, EDITED), **refused}

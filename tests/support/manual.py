"""Follows a page of the manual as a reader would."""
import re

from project import ROOT, UNSKIP

DOCS = ROOT / "tool/docs"


def follow(project, page, env=None, before=lambda block: None):
    """Runs each `sh` block, and looks for each line of a `text` or `diff` block in the output of the one before.

    It starts in the repository's root, with the project's home. `before` is called with each `sh` block.
    Gives the directory in which it ends.
    """
    project.program("unskip", f'#!/bin/sh\nexec "{UNSKIP}" "$@"\n')
    directory, trace = ROOT, project.outside / "directory"
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text(), re.S):
        if kind == "sh":
            before(block)
            shown = project.run("sh", "-ec", f'exec 2>&1\n{block}pwd >"$0"', trace, env=env, cwd=directory).stdout
            directory = ROOT / trace.read_text().strip()
        elif kind in ("text", "diff"):
            assert [line for line in block.splitlines() if line not in shown] == [], shown
    return directory

"""The manual agrees with the program, and its guides work as they are written."""
import re

import pytest
from manual import DOCS, follow
from project import ROOT

PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def code_words(page):
    return set(re.findall(r"(?:--)?\w[\w-]*", " ".join(re.findall(r"`([^`]+)`", prose(DOCS / page)))))


def test_links_lead_somewhere():
    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))]
    broken = []
    for page, path, anchor in links:
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
    assert {ROOT / path for page, path, _ in links if page == PAGES[0]} >= set(PAGES[1:])


def test_pages_that_the_code_names_exist():
    sources = [path for folder in ("tool", "hw", "tests") for path in (ROOT / folder).rglob("*")
               if path.suffix in (".c", ".h", ".py")]
    text = "".join(path.read_text(errors="replace") for path in sources)
    named = set(re.findall(r"tool/docs/([\w-]+\.md)", text))
    assert named and named <= {page.name for page in PAGES}


def test_every_command_and_flag_is_listed_and_no_other(project):
    commands = re.findall(r"^  (\w+) ", project.unskip("--help").stdout, re.M)
    helps = [project.unskip(command, "--help").stdout.partition("Examples:")[0] for command in commands]
    flags = set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", "".join(helps), re.M))
    listed = code_words("commands.md")
    manual = project.unskip("--generate=man").stdout
    assert "quarantine" in commands and set(commands) <= listed
    assert [command for command in commands if not re.search(rf"^\.TP\n\.B[RI]? {command}\b", manual, re.M)] == []
    assert {word for word in listed if word.startswith("--")} == flags


@pytest.mark.parametrize("source, page", [("config.c", "configuration.md"), ("rules.c", "rules.md")])
def test_every_key_is_described(source, page):
    keys = set(re.findall(r'FIELD\("(\w+)"', (ROOT / "tool/model" / source).read_text()))
    in_examples = set(re.findall(r"^[ -]*(\w+):", (DOCS / page).read_text(), re.M))
    assert keys and keys - code_words(page) - in_examples == set()


def test_the_hook_guide(project):
    directory = follow(project, "hook.md")
    assert project.git("log", "--format=%s", cwd=directory).splitlines() == ["Disable a test", "Add the tests"]


@pytest.mark.slow
def test_the_upgrade_guide(project):
    directory = follow(project, "upgrading.md")
    assert (directory / "ops_test.cc").read_bytes() == (ROOT / "fixtures/upgrade/ops_test.cc").read_bytes()

import json
import re
from html.parser import HTMLParser

import pytest

HOSTILE = b'// Fails <script>alert(1)</script> \x1b[2J \xff [link](x)\nTEST(S, DISABLED_A) { Run("</pre><b>"); }\n'


def page_data(page):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*)</script>', page)[1])


def test_sarif(project):
    project.write("dir ä/t.cc", "/* é */ TEST(S, DISABLED_A) {}\nTEST(S, B) { Run(1, QDQTolerance(0.1f)); }\n")
    log = json.loads(project.unskip("scan", "--format", "sarif").stdout)
    [run] = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert log["version"] == "2.1.0" and len(rules) == 2
    assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))
    assert [rules[result["ruleIndex"]]["id"] for result in run["results"]] == [r["ruleId"] for r in run["results"]]
    first = run["results"][0]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "dir%20%C3%A4/t.cc", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 1, "startColumn": 17},
    }
    assert first["partialFingerprints"]["primaryLocationLineHash"] == project.findings("scan")[0]["id"]


def test_sarif_messages_hold_no_placeholder_or_link(project):
    project.write("t.cc", "// Fails for shape {0} [see](1)\nTEST(S, DISABLED_A) {}\n")
    project.write("u.cc", 'void f() { broken_tests.insert({"a{0}[b](1)", "x"}); }\n')
    results = json.loads(project.unskip("scan", "--format", "sarif").stdout)["runs"][0]["results"]
    assert r"a{{0}}\[b\](1)" in results[1]["message"]["text"]
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in results}) == 2


def test_text_stays_text_in_every_format(project):
    project.write("<i>\x1b.cc", HOSTILE)
    output = {
        name: project.unskip("scan", "--format", name).raw.decode()
        for name in ("text", "json", "sarif", "markdown", "html")
    }
    assert not [name for name, text in output.items() if "\x1b" in text]
    assert "`Fails <script>alert(1)</script>" in output["markdown"]
    assert "<script>alert(1)</script>" in page_data(output["html"])["findings"][0]["comment"]
    assert "&lt;/pre&gt;" in output["html"]

    def tags_of(page):
        tags = []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: tags.append((tag, attributes))
        parser.feed(page)
        return tags

    project.write("<i>\x1b.cc", "// {{data}} {{script}}\nTEST(S, DISABLED_A) {}\n")
    plain = project.unskip("scan", "--format", "html").stdout
    assert tags_of(output["html"]) == tags_of(plain)
    assert page_data(plain)["findings"][0]["comment"] == "{{data}} {{script}}"


def test_nothing_found(project):
    assert project.unskip("scan").stdout == "No workarounds found.\n"
    assert json.loads(project.unskip("scan", "--format", "json").stdout) == {"schema": 1, "findings": []}
    assert json.loads(project.unskip("scan", "--format", "sarif").stdout)["runs"][0]["results"] == []
    assert "0 test workarounds" in project.unskip("scan", "--format", "html").stdout
    assert "found 0 workarounds" in project.unskip("scan", "--format", "markdown").stdout


def test_verdicts_in_markdown_and_html(project):
    project.gtest("TEST(S, A) { Check(0.00395, QDQTolerance(0.01f)); }\nTEST(S, DISABLED_B) { Check(1); }\n")
    markdown = project.unskip("verify", "--format", "markdown").stdout
    assert (
        "| `t.cc:3` | `Drop the tolerance 0.01f in S.A` **thin headroom** | `a`: passed 3 of 3, needs 0.00397"
        in markdown
    )
    assert "| `t.cc:4` | `S.DISABLED_B` | needed | `it fails without the workaround on a:" in markdown
    proof = markdown.partition("### Proof")[2].partition("###")[0]
    assert re.findall(r"(?m)^\| ([a-z-]+) \| `.+` \|$", proof) == [
        "covered",
        "control",
        "fresh",
        "checked",
        "alone",
        "repeated",
        "same-edit",
    ]

    data = page_data(project.unskip("verify", "--format", "html", "--verdict", "stale").stdout)
    [stale] = data["findings"]
    assert data["left_out"] == 1 and stale["evidence"][0]["thin"] and "headroom is thin" in stale["help"]
    assert [line for line in data["diff"][0]["lines"] if line[0] != " "] == [
        ["-", 3, "TEST(S, A) { Check(0.00395, QDQTolerance(0.01f)); }", [stale["id"]]],
        ["+", 3, "TEST(S, A) { Check(0.00395); }", [stale["id"]]],
    ]


def test_each_line_of_the_diff_goes_to_its_own_finding(project):
    project.write(
        "t.cc",
        """
        TEST(S, DISABLED_First) { Run(1); }
        // Fails on QNN 2.17.
        TEST(S, DISABLED_Second) { Run(2); }
        TEST(S, Third) {
          Run(3, QDQTolerance(0.1f));
        }
        """,
    )
    data = page_data(project.unskip("edit", "--format", "html", "t.cc:1", "t.cc:3", "t.cc:5").stdout)
    names = {finding["id"]: finding["name"].removeprefix("S.") for finding in data["findings"]}
    assert [(sign + text, [names[id] for id in ids]) for sign, _, text, ids in data["diff"][0]["lines"] if ids] == [
        ("-TEST(S, DISABLED_First) { Run(1); }", ["DISABLED_First"]),
        ("-// Fails on QNN 2.17.", ["DISABLED_Second"]),
        ("-TEST(S, DISABLED_Second) { Run(2); }", ["DISABLED_Second"]),
        ("+TEST(S, First) { Run(1); }", ["DISABLED_First"]),
        ("+TEST(S, Second) { Run(2); }", ["DISABLED_Second"]),
        ("-  Run(3, QDQTolerance(0.1f));", ["Third"]),
        ("+  Run(3);", ["Third"]),
    ]


@pytest.mark.parametrize(
    "remote, files",
    [
        ("git@github.com:lab/tests.git", "https://github.com/lab/tests/blob/"),
        ("https://me:s3@cret@gitlab.example.org/lab/a/tests", "https://gitlab.example.org/lab/a/tests/-/blob/"),
        ("ssh://git@codeberg.org:22/lab/(tests).git", "https://codeberg.org/lab/%28tests%29/src/commit/"),
        ("https://example.org/lab/tests", None),
        ("/srv/tests.git", None),
    ],
)
def test_links_go_to_the_lines_that_were_scanned(project, remote, files):
    for name in ("a (1).cc", "changed.cc", "crlf.cc"):
        project.write(name, "TEST(S, DISABLED_A) {}\n")
    commit = project.commit()
    project.git("remote", "add", "origin", remote)
    project.write("changed.cc", "int moved;\nTEST(S, DISABLED_A) {}\n")
    project.write("crlf.cc", b"TEST(S, DISABLED_A) {}\r\n")
    page, markdown = (project.unskip("scan", "--format", name).stdout for name in ("html", "markdown"))
    data = page_data(page)
    urls = [files and f"{files}{commit}/a%20%281%29.cc", None, files and f"{files}{commit}/crlf.cc"]
    assert [source["url"] for source in data["sources"]] == urls
    assert re.findall(r"\]\((\S+)#L1\)", markdown) == list(filter(None, urls))
    assert data["provenance"]["commit"] == commit and data["provenance"]["changed_files"] == 1
    assert "cret@" not in page + markdown


def test_the_page_shows_the_lines_of_a_patch(project):
    project.write("models.cc", "int x;\n" * 20 + "void f() {\n}\n")
    project.commit()
    entries = "".join(f'  broken_tests.insert({{"{name}", "differs"}});\n' for name in "abc")
    project.write("models.cc", "int x;\n" * 20 + "void f() {\n" + entries + "}\n")
    project.write("fixes.patch", project.run("git", "diff").raw)
    project.git("checkout", "models.cc")
    project.commit()
    line = project.by_name("scan")["b"]["line"]
    data = page_data(project.unskip("edit", "--format", "html", f"fixes.patch:{line}").stdout)
    text = '+  broken_tests.insert({"b", "differs"});'
    assert data["sources"][0]["lines"][str(line)] == text
    assert data["provenance"]["changed_files"] == 0
    assert ["-", line, text, [data["findings"][0]["id"]]] in data["diff"][0]["lines"]


def test_history_gives_the_commit_that_added_a_finding(project):
    commits = []
    for text, day in [("TEST(S, DISABLED_A) {}\n", "2021-03-04"), ("TEST(S, DISABLED_B) {}\n", "2023-11-30")]:
        project.env["GIT_COMMITTER_DATE"] = f"{day}T12:00:00Z"
        project.write("t.cc", text + (project.read("t.cc") if commits else ""))
        commits.append({"commit": project.commit("Off\n\nWhy"), "date": day, "author": "Tester", "subject": "Off"})
    project.write("t.cc", project.read("t.cc") + "TEST(S, DISABLED_C) {}\n")
    assert [finding["added"] for finding in project.findings("scan", "--history")] == [commits[1], commits[0], None]
    for tree, words in [(project, []), (project.clone("shallow", "--depth", "1"), ["--history"])]:
        assert not any(finding["added"] for finding in tree.findings("scan", *words))


def test_sarif_names_a_rule_once_however_many_were_learned_from_it(project):
    project.write("t.cc", "#define OFF(name) DISABLED_##name\nTEST(S, OFF(A)) {}\nTEST(S, DISABLED_B) {}\n")
    [run] = json.loads(project.unskip("scan", "--format", "sarif").stdout)["runs"]
    assert len(run["results"]) == 2 and len(run["tool"]["driver"]["rules"]) == 1

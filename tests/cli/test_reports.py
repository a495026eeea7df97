import json
from html.parser import HTMLParser

HOSTILE = b'// Fails <script>alert(1)</script> \x1b[2J \xff [link](x)\nTEST(S, DISABLED_A) { Run("</pre><b>"); }\n'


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
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(output["html"])
    assert not [tag for tag, attributes in tags if tag in ("script", "b", "link") or {"src", "href"} & set(attributes)]
    assert "&lt;script&gt;" in output["html"]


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
    page = project.unskip("verify", "--format", "html").stdout
    assert "class='bar thin'" in page and "<ins>+TEST(S, A) { Check(0.00395); }</ins>" in page

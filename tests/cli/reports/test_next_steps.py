"""What the HTML report tells its reader to do."""
import json
import re


def test_each_hold_says_how_to_lift_it(project):
    project.write(".unskip.yaml", json.dumps({"version": 1, "sdk": {"examine_through": "2.1"}}))
    project.write("third_party/t.cc", "TEST(S, DISABLED_Vendored) {}\n")
    for name in ("DISABLED_Back", "Back", "DISABLED_Back"):
        project.write("back.cc", f"TEST(S, {name}) {{}}\n")
        project.commit()
    project.write("t.cc", """
        // unskip: keep for the old boards
        TEST(S, DISABLED_Kept) {}

        // Fails with QNN SDK 2.17.
        TEST(S, DISABLED_Recent) {}

        TEST(S, DISABLED_Benchmark) {}
        TEST(S, Strict) { Run(QDQTolerance(0.0001f)); }
        const char *immutable_broken_tests[] = {"Listed"};
    """)
    page = project.unskip("scan", "--history", "--format", "html").stdout
    findings = json.loads(re.search(r'id="data">(.*)</script>', page)[1])["findings"]
    steps = {finding["name"].split("_")[-1]: finding["help"] for finding in findings}
    expected = {
        "Back": "`// unskip: retry`", "Kept": "delete the `unskip: keep`", "Recent": "raise `sdk.examine_through`",
        "Benchmark": "take those words out", "S.Strict": "past the default", "Listed": "another rule",
        "Vendored": "the key `own`",
    }
    assert {name: words for name, words in expected.items() if words in steps[name]} == expected

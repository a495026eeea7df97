"""A tolerance that overrides no default is its author's design, unless it has an excuse or was raised."""
import json

import pytest
from cloud import Cloud
from proofs import named, outcomes, replaced

SOURCE = """
    static void Near(double error, float bound) {{ EXPECT_LE(error, bound); }}
    void RunQnnModelTest(double error, int, int, int, float bound = 1e-5f) {{ EXPECT_LE(error, bound); }}
    static void HandsOn(double error, float tolerance) {{ RunQnnModelTest(error, 0, 0, 0, tolerance); }}
    static void HasDefault(double error, float tolerance = 3e-5f) {{ RunQnnModelTest(error, 0, 0, 0, tolerance); }}
    TEST(S, Born) {{ Near(0, /*tolerance=*/1e-4f); }}
    TEST(S, BornInHelper) {{ HandsOn(0, /*tolerance=*/1e-2f); }}
    TEST(S, Tightened) {{ Near(0, /*tolerance=*/{tightened}); }}
    TEST(S, Raised) {{ Near(0, /*tolerance=*/{raised}); }}
    TEST(S, RaisedALittle) {{ Near(1e-4, /*tolerance=*/{little}); }}
    TEST(S, RaisedTwice) {{ Near(5e-4, /*tolerance=*/{twice}); }}
    TEST(S, RaisedTooFar) {{ Near(0.01, /*tolerance=*/{raised}); }}
    TEST(S, RaisedRightly) {{ Near(0.049, /*tolerance=*/{raised}); }}
    TEST(S, Excused) {{
      // The result is inaccurate since QNN SDK 2.30.
      Near(0.002, /*tolerance=*/0.5f);
    }}
    TEST(S, ExcusedAndExact) {{
      // The result is inaccurate since QNN SDK 2.31.
      HandsOn(0, /*tolerance=*/5e-1f);
    }}
    // unskip: retry
    TEST(S, Retried) {{ Near(0, /*tolerance=*/1e-3f); }}
    TEST(S, Overrides) {{ HasDefault(0, /*tolerance=*/1e-3f); }}
    """
VERSIONS = [
    {"tightened": "1e-2f", "raised": "2e-4f", "little": "2e-4f", "twice": "1e-4f"},
    {"tightened": "1e-3f", "raised": "2e-4f", "little": "2e-4f", "twice": "0.001f"},
    {"tightened": "1e-3f", "raised": "5e-2f", "little": "2.1e-4f", "twice": "0.05f"},
]


def write_history(project, **more):
    for values in VERSIONS:
        project.gtest(SOURCE.format(**values), **more)


@pytest.mark.parametrize("transport", ["local", pytest.param("batch", marks=pytest.mark.slow)])
def test_only_a_raised_or_excused_bound_is_changed(project, transport):
    cloud = Cloud(project)
    write_history(project, targets=[cloud.target()] if transport == "batch" else None)
    findings = project.findings("fix")
    assert cloud.trips() == (2 if transport == "batch" else 0)
    loose = "Raised RaisedALittle RaisedTwice RaisedTooFar Excused ExcusedAndExact Retried".split()
    assert outcomes(findings) == {
        **{f"S.{name}": "held" for name in ("Born", "BornInHelper", "Tightened")},
        **{f"S.{name}": "loose" for name in loose},
        "S.RaisedRightly": "needed",
        "S.Overrides": "stale",
    }
    assert "unskip: retry" in named(findings, "S.Born")["reason"]
    assert named(findings, "S.Raised")["reason"].startswith("5e-2f can go back to 2e-4f")
    assert {it["name"][2:]: it["proposed"] for it in findings if it["proposed"]} == {
        "Raised": 2e-4,
        "RaisedALittle": 2e-4,
        "RaisedTwice": 1e-3,
        "RaisedTooFar": pytest.approx(0.0105, rel=0.015),
        "Excused": pytest.approx(0.0021, rel=0.015),
        "ExcusedAndExact": 1e-5,
        "Retried": 5e-7,
    }
    cleaned = project.cleaned("t.cc")
    assert "Near(5e-4, /*tolerance=*/0.001f)" in cleaned and "{ HasDefault(0); }" in cleaned

    project.git("merge", "-q", "unskip/cleanup")
    assert project.findings("scan", "--history", "--verdict", "held")[3]["name"] == "S.Raised"


def test_a_shallow_clone_says_that_it_cannot_tell(project):
    write_history(project)
    holds = project.clone("shallow", "--depth", "1").unskip("scan", "--history").stdout
    assert holds.count("this clone lacks the history that could show a raise") == 8


def test_the_end_of_a_search_is_no_measurement(project):
    project.gtest(
        """
        TEST(S, Exact) { Check(0, QDQTolerance(0.1f)); }
        TEST(S, Measured) { Check(0.002, QDQTolerance(0.1f)); }
        """
    )
    exact, measured = (json.loads(project.unskip("explain", it["id"], "--format", "json").stdout)["findings"][0]
                       for it in project.findings("verify"))
    assert exact["evidence"][0]["need"] is None and exact["evidence"][0]["need_at_most"] < 1e-4
    assert measured["evidence"][0]["need"] == pytest.approx(0.002, rel=0.02)
    assert "needs" not in project.unskip("explain", exact["id"]).stdout
    text = project.unskip("verify").stdout
    assert text.count("needs") == 1 and text.count("the least that was tried; headroom at least 99%") == 1


def test_a_bound_in_a_changed_statement_is_a_new_one(project):
    source = "static void Near(double e, float bound) { EXPECT_LE(e, bound); }\n"
    source += "TEST(S, A) { Near(0, /*tolerance=*/1e-4f); }\n"
    project.gtest(source)
    project.gtest(replaced(source, {"0, /*tolerance=*/1e-4f": "Count(\"x\") * 0, /*tolerance=*/1e-2f"}))
    assert project.verdicts("verify") == {"S.A": "held"} and project.builds() == 0

"""The HTML report, used in Chromium as a person would."""
import shlex

import pytest
from browser import chromium
from project import Project, wait_for
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

MARKUP = '<img src=x onerror="document.title=1"></script><b>bold</b>'


class Page:
    def __init__(self, browser, path):
        self.browser, self.path = browser, path

    def open(self, fragment=""):
        self.browser.get("about:blank")
        self.browser.get(self.path.as_uri() + fragment)
        return self

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].filter((e) => e.checkVisibility())"
            ".map((e) => e.innerText.trim().replace(/\\s+/g, ' '))",
            selector,
        )

    def click(self, selector, start=""):
        next(item for item in self.all(selector) if item.text.startswith(start)).click()

    def choose(self, name, value):
        Select(self.browser.find_element(By.NAME, name)).select_by_value(value)

    def options(self, name):
        return [option.text for option in Select(self.browser.find_element(By.NAME, name)).options]

    def names(self):
        return [name.replace("S.", "").replace("DISABLED_", "") for name in self.texts(".finding [data-slot=name]")]

    def fact(self, name):
        return dict(zip(self.texts("dt"), self.texts("dd")))[name]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture(scope="module")
def browser(home):
    with chromium(home) as driver:
        yield driver


@pytest.fixture(autouse=True)
def no_script_fails(browser):
    yield
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def save(browser, project, *words):
    path = project.outside / "report.html"
    path.write_bytes(project.unskip(*words, "--format", "html").raw)
    return Page(browser, path)


@pytest.fixture(scope="module")
def swept_project(home):
    project = Project(home / "swept/repo")
    project.gtest(
        f"""
        // Fails on QNN 2.17 {MARKUP}
        TEST(S, DISABLED_Mended) {{ Check(0); }}
        TEST(S, DISABLED_Broken) {{ EXPECT_TRUE(On("a")); }}
        TEST(S, Loose) {{ Check(On("a") ? 0.01 : 0.02, QDQTolerance(0.1f)); }}
        // Fails on Windows.
        TEST(S, DISABLED_Elsewhere) {{ Check(0); }}
        """,
        two_targets=True,
    )
    project.git("remote", "add", "origin", "git@github.com:lab/tests.git")
    return project


@pytest.fixture(scope="module")
def swept(browser, swept_project):
    return save(browser, swept_project, "fix")


@pytest.fixture(scope="module")
def scanned(browser, home):
    project = Project(home / "scanned/repo")
    for path, name, version in [
        ("test/qnn/gemm.cc", "Gemm", "2.9"),
        ("test/qnn/htp/a_name_that_is_too_long_for_one_line_of_a_phone_by_far.cc", "Conv", "2.17"),
        ("test/qnn2/pool.cc", "Pool", "2.28.0.241029"),
        (f"test/{MARKUP.replace('/', '')}&q=#.cc", "Odd", "2.35"),
    ]:
        project.write(path, f"// Fails with QNN SDK {version}.\nTEST(S, DISABLED_{name}) {{}}\n")
        project.env["GIT_COMMITTER_DATE"] = f"{2024 if name == 'Gemm' else 2025}-05-01T12:00:00Z"
        project.commit()
    entries = "".join(f'    broken_tests.insert({{"m{i}", "differs by {i} ulp"}});\n' for i in range(150))
    project.write("models.cc", f'void f() {{\n  if (provider_name == "qnn") {{\n{entries}  }}\n}}\n')
    project.commit()
    return save(browser, project, "scan", "--history")


def test_it_says_what_it_shows(swept, swept_project):
    commit = swept_project.git("rev-parse", "HEAD")
    page = swept.open()
    assert page.browser.title == "4 test workarounds in lab/tests"
    assert page.texts("#provenance")[0].startswith(f"github.com · commit {commit[:10]} · swept on 2")
    assert page.texts(".total b") == ["1", "1", "1", "0", "1", "0"]
    assert page.texts(".badge") == ["stale", "loose", "needed", "unproven"]
    assert "share of the tolerance" in page.texts("#headroom-note")[0]
    page.click(".finding > summary", "stale")
    assert [link.get_attribute("href") for link in page.all("a[href^=http]")] == [
        "https://github.com/lab/tests",
        f"https://github.com/lab/tests/commit/{commit}",
        f"https://github.com/lab/tests/commit/{commit}",
        f"https://github.com/lab/tests/blob/{commit}/t.cc#L4",
    ]


def test_a_finding_has_its_source_proof_results_and_piece_of_the_diff(swept):
    page = swept.open("#verdict=loose")
    assert "Check(On" in page.texts(".line.here")[0]
    assert [claim.split()[:3] for claim in page.texts(".proof li")][::6] == [
        ["✓", "covered", "met:"],
        ["✓", "same-edit", "met:"],
    ]
    assert [line.lstrip("6 ")[:15] for line in page.texts(".piece :is(.added, .removed)")] == [
        "-TEST(S, Loose)",
        "+TEST(S, Loose)",
    ]
    narrow, wide = (bar.size["width"] for bar in page.all(".evidence .meter i"))
    assert 1.9 < wide / narrow < 2.1


def test_what_stays_has_a_next_step(swept):
    page = swept.open("#verdict=needed")
    assert "sweep again with the next release" in page.texts(".next")[0] and not page.texts(".piece")
    assert page.texts(".evidence .result") == ["✓ a passed 3 of 3", "✗ b failed"]
    page.open().choose("open", "covered")
    assert page.names()[0] == "Elsewhere" and "add a target with tags: [windows]" in page.texts(".next")[0]


def test_the_patch_applies_and_the_diff_leads_to_its_findings(swept, swept_project, home):
    page = swept.open()
    page.click("#outlook a")
    page.click("a[download]")
    wait_for((home / "unskip.patch").exists)
    swept_project.git("apply", home / "unskip.patch")
    assert swept_project.read("t.cc") == swept_project.cleaned("t.cc")
    swept_project.git("checkout", "t.cc")

    page.choose("verdict", "loose")
    swept_project.unskip(*shlex.split(page.texts("[data-part=some] code")[0])[1:])
    assert "DISABLED_Mended" in swept_project.read("t.cc") and "0.1f" not in swept_project.read("t.cc")
    page.click(".listing > a", "Enable S.Mended")
    assert page.names()[0] == "Mended" and page.texts("#count") == ["1 of 4 findings"]


def test_text_stays_text(swept, scanned):
    page = swept.open("#verdict=stale")
    assert page.fact("Comment").endswith(MARKUP) and not page.all("img")
    page = scanned.open("#view=files")
    page.click(".files a", "test/<img")
    assert page.texts("#count") == ["1 of 154 findings"] and not page.all("img")
    page.open(f"#q={MARKUP}&path={MARKUP}&kind={MARKUP}&view=constructor&sort=__proto__")
    assert page.texts("#view") == ["No finding matches."] and not page.all("img")


def test_search_shows_an_entry_with_its_provider_and_reason(scanned):
    page = scanned.open()
    assert len(page.all(".finding")) == 100
    page.click("#more")
    assert len(page.all(".finding")) == 154 and not page.texts("#more")
    page.all("[name=q]")[0].send_keys("ULP 149 models.cc:15")
    assert page.names()[0] == "m149" and page.texts(".tags > *") == ["qnn", "since 2025-05"]
    assert page.texts(".why") == ["differs by 149 ulp"]


def test_a_directory_has_its_subdirectories(scanned):
    page = scanned.open("#view=directories")
    assert page.texts(".files td:nth-child(3)") == ["150", "4"]
    page.click(".files a", "test/")
    page.click(".files a", "qnn/")
    page.click("#views a", "Findings")
    assert page.names() == ["Gemm", "Conv"]
    page.click("#path a", "test")
    page.click(".tile", "pool.cc")
    assert page.names()[0] == "Pool"


def test_a_range_of_versions_with_counts_can_be_linked_to(scanned):
    page = scanned.open("#age=sdk")
    assert page.texts(".column .label") == ["2.9", "2.17", "2.28", "2.35"]
    assert page.options("kind") == ["any (154)", "broken-test (150)", "disabled-test (4)"]
    page.choose("from", "2.17")
    assert page.options("to") == ["any (3)", "2.9 (0)", "2.17 (1)", "2.28 (2)", "2.35 (3)"]
    page.choose("to", "2.28")
    link = page.browser.current_url.partition("#")[2]
    page.browser.back()
    wait_for(lambda: len(page.names()) == 3)
    assert page.open("#" + link).names() == ["Conv", "Pool"]
    assert page.options("kind") == ["any (2)", "broken-test (0)", "disabled-test (2)"]


def test_history_shows_how_old_they_are(scanned):
    page = scanned.open()
    assert page.texts(".column") == ["1 2024 Q2", "153 2025 Q2"]
    page.click(".column")
    assert page.names()[0] == "Gemm" and page.fact("Added").startswith("2024-05-01 in ")


def test_nothing_is_wider_than_a_phone(browser, swept, scanned):
    phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    try:
        for page, fragment in [(swept, "#verdict=loose"), (swept, "#view=diff&q=loose"), (scanned, "#view=files")]:
            page.open(fragment).click("#more-filters > summary")
            assert browser.execute_script("return document.documentElement.scrollWidth") == 360, fragment
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_without_scripts_it_is_the_text_report(browser, swept):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        text = swept.open().all("body")[0].text
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert "stale: S.DISABLED_Mended" in text and "+TEST(S, Mended)" in text and "Where they are" not in text


def test_an_empty_report(browser, project):
    page = save(browser, project, "scan").open()
    assert page.texts("#outlook") == ["There is nothing to clean up."] and not page.texts("#filters, #more")

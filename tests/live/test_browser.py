"""The HTML report, used in Chromium as a person would."""
import contextlib
import json
import shlex

import pytest
from browser import chromium
from project import Project, wait_for
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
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

    def press(self, *keys):
        """Gives the element that has the focus afterwards."""
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)
        return self.browser.switch_to.active_element

    def boxes(self, selector):
        """The left and right edges of what is to be seen."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((e) => e.checkVisibility({visibilityProperty: true}))"
            ".map((e) => e.getBoundingClientRect()).map((box) => [box.left, box.right])",
            selector,
        )

    def rows(self, selector):
        return [[cell.text for cell in row.find_elements(By.TAG_NAME, "td")] for row in self.all(selector)]

    @contextlib.contextmanager
    def on_a_phone(self):
        phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        try:
            yield self
        finally:
            self.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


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


@pytest.fixture(scope="module")
def narrowed_project(home):
    """Two entries are stale, and the one after them is needed on one target of two."""
    project = Project(home / "narrowed/repo")
    project.models("dense", "edge_filter", "invert", "broken")
    project.mend("dense", "edge_filter", "invert", script='[ ! -e "$0.$TARGET" ] || exit 1')
    (project.sdk / "invert.b").touch()
    project.reconfigure(
        builds=[{"name": name, "command": f'g++ -DCHIP={chip} models.cc -o "$UNSKIP_BUILD_DIR/run"'}
                for chip, name in enumerate("ab")],
        targets=[{"name": name, "build": name, "guard": f"CHIP == {chip}",
                  "env": [f"TARGET={name}", f"SDK={project.sdk}"]} for chip, name in enumerate("ab")],
    )
    return project


@pytest.fixture(scope="module")
def narrowed(browser, narrowed_project):
    return save(browser, narrowed_project, "fix", "--narrow")


@pytest.fixture(scope="module")
def aged_project(home):
    """Seven years, two owners and three authors. `sdk.pin` comes after the oldest finding."""
    project = Project(home / "aged/repo")
    project.write("CODEOWNERS", "* @core\n/test/providers/qnn/ @npu\n")
    project.write(".unskip.yaml", json.dumps(
        {"version": 1, "sdk": {"pin": {"file": "sdk.txt", "pattern": "QNN=(.+)"}, "keep_recent": 1}}))
    entries = """
        void f() {
          if (provider_name == "qnn") {
            // The rounding of floats differs, since the data was made with another precision.
            broken_tests.insert({"cast_to_string", "the rounding of floats differs"});
            broken_tests.insert({"mxnet_arcface", "the model is invalid"});
            // broken_tests.insert({"retired", "crashes"});
            broken_tests.insert({"shrink", "the test case is wrong"});
          }
        }
    """
    for day, author, subject, files in [
        ("2018-11-20", "First", "Start", {"test/core/old.cc": "TEST(S, DISABLED_Oldest) {}\n",
                                          "test/core/mended.cc": "TEST(S, DISABLED_Mended) {}\n"}),
        ("2021-02-03", "Second", "Add QNN (#7)", {"sdk.txt": "QNN=2.10\n", "test/models.cc": entries}),
        ("2023-06-07", "Second", "Upgrade", {"sdk.txt": "QNN=2.20\n", "test/core/mended.cc": "TEST(S, Mended) {}\n"}),
        ("2024-08-09", "Third", "Pad", {"test/providers/qnn/conv.cc": "// AB-12\nTEST(Conv, DISABLED_Padded) {}\n"}),
        ("2025-10-11", "Third", "Upgrade", {"sdk.txt": "QNN=2.30\n",
                                            "test/providers/qnn/new.cc": "TEST(S, DISABLED_Newest) {}\n"}),
    ]:
        for name, text in files.items():
            project.write(name, text)
        project.env.update(GIT_COMMITTER_DATE=f"{day}T12:00:00Z", GIT_AUTHOR_NAME=author)
        project.commit(subject)
    return project


@pytest.fixture(scope="module")
def aged(browser, aged_project):
    return save(browser, aged_project, "scan", "--history")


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
    tightened = page.texts("[data-slot=value]")[0].split()[-1]
    assert all(f"% of {tightened}" in measures for measures in page.texts(".evidence [data-slot=measures]"))


def test_what_stays_has_a_next_step(swept):
    page = swept.open("#verdict=needed")
    assert "sweep again with the next release" in page.texts(".next")[0] and not page.texts(".piece")
    assert page.texts(".evidence .result") == ["✓ a passed 3 of 3", "✗ b failed"]
    page.open().choose("open", "covered")
    assert page.names()[0] == "Elsewhere" and "add a target with tags: [windows]" in page.texts(".next")[0]


def test_the_patch_applies_and_the_diff_leads_to_its_findings(swept, swept_project, home):
    page = swept.open()
    page.click("#outlook a", "See the diff")
    page.click("a[download]")
    wait_for((home / "unskip.patch").exists)
    swept_project.git("apply", home / "unskip.patch")
    assert swept_project.read("t.cc") == swept_project.cleaned("t.cc")
    swept_project.git("checkout", "t.cc")

    page.choose("verdict", "loose")
    swept_project.unskip(*shlex.split(page.texts("[data-part=some] code")[0])[1:])
    assert "DISABLED_Mended" in swept_project.read("t.cc") and "0.1f" not in swept_project.read("t.cc")
    page.click(".listing > a", "Tighten 0.1f")
    assert page.names()[0] == "Loose" and page.texts("#count") == ["1 of 4 findings"]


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
    page.click("#crumbs a", "test")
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
    assert page.texts(".column") == ["1 2024 Q2", "2024 Q3", "2024 Q4", "2025 Q1", "153 2025 Q2"]
    page.click(".column")
    assert page.names()[0] == "Gemm" and page.fact("Added").startswith("2024-05-01 in ")


def test_oldest_first_goes_by_the_date(aged):
    page = aged.open()
    page.choose("sort", "age")
    assert page.names() == ["Oldest", "cast_to_string", "mxnet_arcface", "shrink", "Conv.Padded", "Newest"]


def test_neighbours_in_a_diff_each_have_their_own_lines(narrowed):
    lines = ".piece :is(.added, .removed) [data-slot=text]"
    assert narrowed.open("#q=invert").texts(lines) == [
        "+#if CHIP == 1", "+ // Still fails on this target only: b", "+#endif"
    ]
    assert narrowed.open("#q=edge_filter").texts(lines) == ['- broken_tests.insert({"edge_filter", "differs"});']


def test_a_filter_says_what_it_leaves_out(aged):
    page = aged.open()
    page.choose("provider", "qnn")
    assert sorted(page.names()) == ["Conv.Padded", "Newest", "cast_to_string", "mxnet_arcface", "shrink"]
    assert page.texts("#left-out") == [
        "Counted for qnn by their directory alone: 2. Left out: 1 finding with no provider."
    ]
    page.open("#from=2.10").click("#left-out a", "1 finding with no SDK version")
    assert page.names()[0] == "Oldest" and page.texts("#left-out") == [""]


def test_an_entry_has_its_own_reason_and_no_comment_of_another(aged):
    assert "another precision" in aged.open("#q=cast_to_string").fact("Comment")
    for name, reason in [("mxnet_arcface", "the model is invalid"), ("shrink", "the test case is wrong")]:
        page = aged.open(f"#q={name}")
        assert page.texts(".why") == [reason] and "Comment" not in page.texts("dt")


def test_a_filtered_diff_has_those_changes_and_the_command_that_makes_them(narrowed, narrowed_project):
    """Together the two parts make the cleanup."""
    for verdict, changed in [("stale", ["-", "-"]), ("narrowed", ["+", "+", "+"])]:
        page = narrowed.open("#view=diff")
        page.choose("verdict", verdict)
        shown = page.texts(":is(.added, .removed) [data-slot=text]")
        assert [line[0] for line in shown] == changed and not page.all("a[download]")
        [command] = page.texts(".command code")
        narrowed_project.git("add", "-u")
        narrowed_project.unskip(*shlex.split(command)[1:])
        assert [" ".join(line.split()) for line in narrowed_project.git("diff").splitlines()[4:]
                if line[0] in "+-"] == shown
    assert narrowed_project.read("models.cc") == narrowed_project.cleaned("models.cc")


def test_one_filter_gives_all_changes_of_the_cleanup(narrowed):
    page = narrowed.open()
    colours = {badge.text: badge.value_of_css_property("background-color") for badge in page.all(".badge")}
    assert list(colours) == ["stale", "narrowed", "needed"] and len(set(colours.values())) == 3
    assert page.options("change") == ["any (4)", "changed (3)", "narrowed (1)", "removed (2)", "unchanged (1)"]
    page.click("#outlook a", "3 can be cleaned")
    assert page.names() == ["dense", "edge_filter", "invert"]


def test_search_finds_an_enabled_name_a_commit_a_date_and_people(aged, aged_project):
    for words in ("Conv.Padded", aged_project.git("rev-parse", "HEAD~")[:8], "2024-08-09", "AB-12", "third @npu pad"):
        page = aged.open()
        page.all("#search")[0].send_keys(words)
        assert page.texts("#count") == ["1 of 6 findings"] and page.names()[0] == "Conv.Padded", words


def test_the_age_chart_has_even_time_and_whole_labels(aged):
    for screen in (contextlib.nullcontext(), aged.on_a_phone()):
        with screen:
            page = aged.open("#age=date")
            [(left, right)] = page.boxes("#ages")
            columns, labels = page.boxes(".column"), page.boxes(".column .label")
            widths = [end - start for start, end in columns]
            assert len(columns) == 29 and max(widths) - min(widths) < 1
            edges = [left, *(edge for label in labels for edge in label), right]
            assert len(labels) > 2 and edges == sorted(edges) and columns[-1][1] <= right
            assert page.all(".column")[-1].text.endswith("2025 Q4")


def test_back_returns_to_the_same_place_and_rows(scanned):
    page = scanned.open()
    page.click("#more")
    page.all(".finding > summary")[120].click()
    link = page.all(".finding[open] [data-slot=link]")[0]
    page.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", link)
    top = page.browser.execute_script("return scrollY")
    link.click()
    assert len(page.all(".finding")) == 1
    page.browser.back()
    wait_for(lambda: len(page.all(".finding")) == 154)
    assert page.texts(".finding[open] summary [data-slot=name]") == ["m120"]
    assert abs(page.browser.execute_script("return scrollY") - top) < 2 and top > 5000
    assert page.press().text == "Link to this finding"


def test_the_keyboard_can_skip_ahead_and_focus_follows_the_view(aged):
    page = aged.open()
    assert page.press(Keys.TAB).text == "Skip to the search"
    assert page.press(Keys.ENTER).get_attribute("id") == "search"
    assert page.open().press(Keys.TAB, Keys.TAB, Keys.ENTER, Keys.TAB).tag_name == "summary"

    page.open("#view=directories").press(Keys.TAB, Keys.TAB, Keys.ENTER, Keys.TAB)
    assert page.press(Keys.ENTER).get_attribute("aria-label") == "Findings"
    assert "cast_to_string" in page.press(Keys.TAB).text
    page.all("#reset")[0].send_keys(Keys.ENTER)
    assert page.press().get_attribute("id") == "view"

    assert len(page.open("#age=date").all("#pictures [role=toolbar] a:not([tabindex='-1'])")) == 2
    page.all(".column")[0].send_keys(Keys.ARROW_RIGHT)
    assert page.press().get_attribute("title") == "2019 Q1: none"


def test_the_breadcrumb_is_the_path_filter(aged):
    page = aged.open("#q=padded")
    assert page.texts("#crumbs a") == ["repo"]
    page.open().choose("path", "test/providers/qnn")
    assert page.texts("#crumbs a") == ["repo", "test", "providers", "qnn"] and len(page.names()) == 2
    assert page.options("path") == ["everything here", "conv.cc (1)", "new.cc (1)"]
    page.click("#crumbs a", "test")
    assert page.browser.current_url.endswith("#path=test") and len(page.names()) == 6


def test_a_hold_says_how_to_lift_it(aged):
    assert "to lift the hold, lower sdk.keep_recent" in aged.open("#verdict=held").texts(".next")[0]


def test_findings_are_grouped_and_filtered_by_owner_author_and_ticket(aged):
    for view, groups in [
        ("Owners", [["@core", "4", "2018-11-20"], ["@npu", "2", "2024-08-09"]]),
        ("Authors", [["Second", "3", "2021-02-03"], ["Third", "2", "2024-08-09"], ["First", "1", "2018-11-20"]]),
        ("Directories", [["test/models.cc", "3", "2021-02-03"], ["test/providers/qnn/", "2", "2024-08-09"],
                         ["test/core/", "1", "2018-11-20"]]),
        ("Tickets", [["#7", "3", "2021-02-03"], ["none", "2", "2018-11-20"], ["AB-12", "1", "2024-08-09"]]),
    ]:
        page = aged.open()
        page.click("#views a", view)
        assert [[row[0], *row[2:4]] for row in page.rows(".files tbody tr")] == groups
    page.click(".files a", "AB-12")
    assert [page.fact(name) for name in ("Author", "Owners", "Tickets")] == ["Third", "@npu", "AB-12"]
    page.click("dd a", "@npu")
    assert page.options("author") == ["any (2)", "First (0)", "Second (0)", "Third (2)"]


def test_the_trend_has_the_figures_of_the_json_and_follows_the_owner(aged, aged_project):
    periods = json.loads(aged_project.unskip("scan", "--history", "--format", "json").stdout)["trend"]["periods"]
    page = aged.open()
    page.click("#trend summary")
    assert [row[:4] for row in page.rows("#trend-figures tr")][::-1] == [
        [str(period[key]) for key in ("name", "added", "removed", "total")] for period in periods
    ]
    assert page.texts("#trend-summary") == ["Up from 5 to 6 since 2025-01-01: 1 added, 0 removed."]
    assert len(page.all("#trend-chart .upgrade")) == 2
    assert {"2.20", "2.30"} <= {label.text for label in page.all("#trend-chart text")}
    [(left, right)] = page.boxes("#trend-chart")
    assert all(left <= start and end <= right for start, end in page.boxes("#trend-chart text"))
    page.choose("owner", "@core")
    assert page.texts("#trend-summary") == ["Level at 4 since 2025-01-01: 0 added, 0 removed."]


def test_nothing_is_wider_than_a_phone(browser, swept, scanned, aged):
    views = [(swept, "#verdict=loose"), (swept, "#view=diff&q=loose"), (scanned, "#view=files"), (aged, "#view=owners")]
    with aged.on_a_phone():
        for page, fragment in views:
            page.open(fragment).click("#more-filters > summary")
            assert browser.execute_script("return document.documentElement.scrollWidth") == 360, fragment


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

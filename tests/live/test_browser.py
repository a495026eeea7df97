import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By


def test_the_page_in_chromium(project):
    project.gtest(
        """
        // Fails on QNN 2.17 <script>document.title = "ran"</script>
        TEST(S, DISABLED_Mended) { Check(0); }
        TEST(S, DISABLED_Broken) { EXPECT_TRUE(On("a")); }
        TEST(S, Loose) { Check(On("a") ? 0.01 : 0.02, QDQTolerance(0.1f)); }
        """,
        two_targets=True,
    )
    page = project.write("report.html", project.unskip("verify", "--format", "html").raw)
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        f"--user-data-dir={project.outside}/profile",
    ]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")

    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as browser:

        def shown():
            return [
                row.text.split()[0] for row in browser.find_elements(By.CSS_SELECTOR, ".finding") if row.is_displayed()
            ]

        def choose(facet, label):
            browser.find_element(By.XPATH, f"//fieldset[legend='{facet}']/label[.='{label}']").click()

        browser.get(page.as_uri())
        assert browser.title == "Test workarounds" and shown() == ["stale", "loose", "needed"]
        narrow, wide = (bar.size["width"] for bar in browser.find_elements(By.CSS_SELECTOR, ".bar i"))
        assert 1.9 < wide / narrow < 2.1
        choose("Kind", "disabled-test")
        assert shown() == ["stale", "needed"]
        choose("SDK", "2.17")
        assert shown() == ["stale"]
        browser.find_element(By.TAG_NAME, "summary").click()
        assert "<script>document.title" in browser.find_element(By.CSS_SELECTOR, "details pre").text
        assert "+TEST(S, Mended)" in browser.find_element(By.ID, "diff").text

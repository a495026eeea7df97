"""Headless Chromium, for the HTML report."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def chromium(directory):
    """Its profile and downloads go into `directory`."""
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
        "--window-size=1280,900",
        f"--user-data-dir={directory}/profile",
    ]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(directory)})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    chromedriver = shutil.which("chromedriver")
    # Given no paths, Selenium would try to download a browser.
    assert chromium and chromedriver, "these tests need chromium and chromedriver on the PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ("headless disable-gpu disable-quic no-first-run disable-background-networking "
             "disable-component-update disable-sync disable-dev-shm-usage window-size=1600,1000")
    for flag in flags.split() + (["no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(chromedriver), options=options)
    yield driver
    driver.quit()


@pytest.fixture
def page(browser):
    """The browser. Whatever it shows must log no error and load nothing."""
    browser.get("about:blank")
    browser.set_window_size(1600, 1000)
    yield browser
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0

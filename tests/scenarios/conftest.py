import collections
import os
import shutil
import sys

import pytest
from digits_support import PRELUDE
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command
from selenium.webdriver.support.wait import WebDriverWait
from support import HOST, POCL, ROOT, X_TO_Y, clprec, valid

# Tests read the error stream of programs that import PyOpenCL, which warns there on Debian 13.
os.environ["PYTHONWARNINGS"] = "ignore"


def pytest_configure(config):
    config.addinivalue_line("markers", "slow_cases: each case takes many builds of a kernel")


def pytest_collection_modifyitems(config, items):
    """Of a test with slow cases, scripts/test runs every third, and scripts/check-slow the rest."""
    seen = collections.Counter()
    slow = []
    for item in items:
        seen[item.function] += 1
        if item.get_closest_marker("slow_cases") and seen[item.function] % 3 != 1:
            slow.append(item)
    wants_slow = "CLPREC_SLOW_CASES" in os.environ
    config.hook.pytest_deselected(items=[item for item in items if (item in slow) != wants_slow])
    items[:] = [item for item in items if (item in slow) == wants_slow]


# Notes the last fragment of the address that a page has set or been told of.
WATCH_FRAGMENT = """{
    const note = () => { window.knownFragment = location.hash; };
    const replaceState = history.replaceState.bind(history);
    history.replaceState = (...values) => { replaceState(...values); note(); };
    addEventListener("hashchange", note);
    note();
}"""
MAY_NAVIGATE = {Command.GET, Command.GO_BACK, Command.CLICK_ELEMENT, Command.SEND_KEYS_TO_ELEMENT,
                Command.W3C_ACTIONS}


class Browser(webdriver.Chrome):
    def execute(self, driver_command, params=None):
        """Waits for the page to follow its address, which it learns of in a later event."""
        answer = super().execute(driver_command, params)
        if driver_command in MAY_NAVIGATE:
            WebDriverWait(self, 60, 0.05).until(lambda _: self.execute_script(
                "return (window.knownFragment ?? '') === location.hash"))
        return answer

    def get(self, url):
        """Waits for the page to load. ChromeDriver 150 sometimes returns before that."""
        super().get(url)
        WebDriverWait(self, 60, 0.05).until(lambda _: self.execute_script("""
            return document.readyState === "complete" && arguments[0].startsWith(location.protocol);
            """, url))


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
    driver = Browser(service=Service(chromedriver), options=options)
    driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": WATCH_FRAGMENT})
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


@pytest.fixture(scope="module")
def wide_report(tmp_path_factory):
    """A page of five real devices, with hundreds of rows."""
    path = tmp_path_factory.mktemp("wide") / "page.html"
    names = ("nvidia", "intel", "pocl", "pocl-7.1", "rusticl")
    clprec("report", [ROOT / f"reports/{name}.json.gz" for name in names], "--html", path)
    return path.as_uri()


@pytest.fixture
def analyze(tmp_path):
    """Records a program of host.py and analyses it. Returns the JSON and what it printed."""
    def run(*program, options="", status=0, driver=POCL, **more):
        done = clprec("analyze", driver, options, "--json found.json", [*HOST, *program],
                      status=status, cwd=tmp_path, **more)
        return valid(tmp_path / "found.json", "analyze"), done.stdout.splitlines()[0]
    return run


@pytest.fixture(scope="session")
def without_oclgrind(tmp_path_factory):
    """An environment in which clprec finds Clang, and PoCL its linker, but no Oclgrind."""
    folder = tmp_path_factory.mktemp("path")
    for program in ("ld", "clang"):
        (folder / program).symlink_to(shutil.which(program))
    return {"PATH": str(folder)}


@pytest.fixture
def trace(tmp_path):
    return tmp_path / "program.trace"


@pytest.fixture
def kernel(tmp_path):
    """Runs `clprec kernel` on a kernel with this body. Returns its JSON, or its error message."""
    def run(body, more=X_TO_Y, status=0, parameters="global const float* x, global float* y",
            before="", driver=POCL, faults=None, size=256):
        path = tmp_path / "k.cl"
        path.write_text(f"{before}\nkernel void k({parameters}) {{\n"
                        f"const size_t i = get_global_id(0); {body} }}\n")
        done = clprec("kernel", path, driver, f"--name k --global {size} --json -", more,
                      status=status, faults=faults)
        return done.stderr if status == 2 else valid(done, "kernel")
    return run


@pytest.fixture
def program(tmp_path):
    def write(code):
        (tmp_path / "program.py").write_text(PRELUDE + code)
        return ["--", sys.executable, "program.py"]
    return write


@pytest.fixture
def digits(tmp_path, program):
    """Runs clprec digits on this Python code. Returns the JSON, with what it printed."""
    def run(code, options="", status=0, runs=2, driver=POCL, **more):
        done = clprec("digits", driver, f"--runs {runs} --json found.json", options, program(code),
                      status=status, cwd=tmp_path, **more)
        return {**valid(tmp_path / "found.json", "digits"), "stderr": done.stderr,
                "stdout": done.stdout}
    return run

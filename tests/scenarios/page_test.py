"""The HTML report, in headless Chromium."""

import json

import pytest
from selenium.webdriver.support.select import Select
from support import FAULTY, clprec, hostile_run, planted

CASES = "--function sqrt,ceil,rsqrt --type float --width 1 --effort quick"


def find(page, selector):
    return page.find_elements("css selector", selector)


def texts(page, selector):
    return [element.get_attribute("textContent") for element in find(page, selector)]


def press(page, selector, label):
    next(e for e in find(page, selector) if label in e.text).click()


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A page of three runs: sqrt errs at 9 by 2 ulp, by 5 ulp, and by 2 ulp with another seed."""
    folder = tmp_path_factory.mktemp("page")
    runs = [folder / f"{name}.json" for name in "abc"]
    for path, ulps, seed in zip(runs, (2, 5, 2), (0, 0, 1)):
        clprec(FAULTY, CASES, f"--seed {seed} --json", path, "--html", folder / "one.html",
               faults=planted(f"return x == 9 ? 3 + {ulps} * 0x1p-22f : root;"),
               status=1 if ulps > 3 else 0)
    clprec("report", runs, "--baseline", runs[0], "--html", folder / "all.html")
    return (folder / "all.html").as_uri()


def test_cells_say_in_words_what_their_colour_says(page, report):
    page.get(report)
    find(page, "#words")[0].send_keys("sq*")
    assert texts(page, "#matrix tbody td")[:3] == ["3 ulp", "67%2.00", "Δ ✕ FAIL5.00"]
    assert find(page, "#matrix td.pass")[0].get_attribute("style") == "--share: 0.67;"


def test_rows_are_filtered_and_sorted(page, report):
    page.get(report)
    assert texts(page, "#matrix tbody code") == ["sqrt", "rsqrt", "ceil"]
    press(page, "#matrix thead button", "Function")
    assert texts(page, "#matrix tbody code") == ["ceil", "rsqrt", "sqrt"]
    press(page, "#matrix thead button", "B ")
    assert texts(page, "#matrix tbody code")[0] == "sqrt"
    Select(find(page, "#show")[0]).select_by_visible_text("Failures and errors")
    assert texts(page, "#matrix tbody code") == ["sqrt"]


def test_a_case_shows_its_plot_histogram_witness_and_a_command_that_works(page, report):
    page.get(report)
    find(page, "#matrix td.fail button")[0].click()
    assert len(find(page, "#detail .bar")) > 10
    limit = float(find(page, "#detail .limit")[0].get_attribute("y1"))
    assert float(find(page, "#detail .mark.failing")[0].get_attribute("y")) < limit
    assert texts(page, ".histogram .over th") == ["≤ 8"]
    assert "sqrt(9) = 3.0000012, want 3" in texts(page, ".witness pre")[0]
    commands = texts(page, ".command code")
    assert commands
    for command in commands:
        clprec(command.split()[1:], FAULTY, faults=planted("return x == 9 ? 4 : root;"), status=1)
    address = page.current_url
    page.get("about:blank")
    page.get(address)
    assert texts(page, "#detail .status") == ["fail"]


def test_the_same_bits_profiles_and_changes_tabs(page, report):
    page.get(report)
    press(page, "nav button", "Same bits")
    assert texts(page, "main tbody tr:first-child td")[2:] == ["2 of 3", "not comparable"]
    press(page, "main button", "2 of 3")
    assert texts(page, "#matrix tbody code") == ["rsqrt", "ceil"]
    assert texts(page, "#matrix .same") == ["A=B", "A=B"]
    press(page, "nav button", "Profiles")
    assert texts(page, "main tbody tr:nth-child(2) td")[2] == "24"
    press(page, "nav button", "Changes")
    assert texts(page, "summary") == ["✕ FAIL New failure: 1"]
    press(page, "main button", "sqrt float")
    assert "New failure" in texts(page, "#detail .change")[0]


def test_hostile_text_never_becomes_markup(page, tmp_path):
    run = hostile_run(tmp_path / "run.json")
    clprec("report", run, run, "--baseline", run, "--html", tmp_path / "page.html")
    page.get((tmp_path / "page.html").as_uri())
    name = json.loads(run.read_text())["devices"][0]["name"]
    assert find(page, "#matrix td button") and find(page, "nav button")
    for cell in find(page, "#matrix td button"):
        cell.click()
        assert name in texts(page, "#detail")[0] and not find(page, "img")
    for tab in find(page, "nav button"):
        tab.click()
        assert name in texts(page, "main")[0] and not find(page, "img")


def test_a_run_without_a_device_says_so(page, tmp_path):
    clprec("--icd libgone.so --html", tmp_path / "page.html", status=3)
    page.get((tmp_path / "page.html").as_uri())
    assert "Could not load libgone.so" in texts(page, "header")[0]

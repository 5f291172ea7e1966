"""`hbrl report`, and its page in Firefox."""

import csv
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.serialization import serialize_message
from selenium import webdriver
from selenium.webdriver.common.by import By

from bags import ROWS, edited, numbers_message, write_bag
from commands import refusal, succeeds

NAMES = {"push_more": "<b>x</b>", "slow_down": "_$\\\\oops$ {{7*7}}"}
"""As they stand in a label's JSON."""


@pytest.fixture(scope="module")
def page(messages, tmp_path_factory):
    """A sweep beside a bag with odd names, and with the stamps and news of hardware."""
    folder = tmp_path_factory.mktemp("page")

    def rename(message):
        for old, new in NAMES.items():
            message.layout.dim[1].label = message.layout.dim[1].label.replace(old, new)

    latency = "/lab/a/robot_1/latency", ROWS, 0, numbers_message([0.001, 0.0015, 0.004])
    trip = DiagnosticStatus(
        level=b"\2", name="hbrl: robot_1", message="<i>tripped", hardware_id="/lab/a"
    )
    other = DiagnosticStatus(level=b"\2", name="hbrl: robot_0", message="theirs", hardware_id="/b")
    news = serialize_message(DiagnosticArray(status=[trip, other]))
    faults = [
        ("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", t * 10**9, news) for t in (2, 3)
    ]
    stamped = [
        (topic, kind, 18 * 10**17 + time, data)
        for topic, kind, time, data in [latency, *edited(messages, "/decisions", rename), *faults]
    ]
    bag = write_bag(folder / "<i>bag", stamped)
    sweep = ("--runs", 3, "--workers", 1, "--set", "episodes=6", "--sweep", "goal=3,3.5")
    succeeds("train", "lifting-structure", *sweep, "--out", folder / "sweep")
    outputs = ("--out", folder / "page.html", "--figures", folder / "figures")
    succeeds("report", folder / "sweep", bag, *outputs, "--episode", 2)
    return folder / "page.html"


@pytest.fixture
def browser():
    """The environment's own Firefox, which finds GTK there only if it is told where."""
    prefix, options = Path(sys.prefix), webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = str(prefix / "bin/FirefoxApp/firefox")
    options.set_preference("network.dns.disabled", True)
    variables = os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib")}
    service = webdriver.FirefoxService(str(prefix / "bin/geckodriver"), env=variables)
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1400, 900)
        yield driver


def test_the_page_in_a_browser(page, browser):
    browser.get(page.as_uri())

    def found(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    titles = {"Policy", "Learning", "Structure", "Timeline", "Reward by behavior", "Latency"}
    assert titles <= {each.text for each in found("h2")}
    assert all(each.size["width"] > 500 and each.size["height"] > 80 for each in found("svg"))
    left, right, _ = (each.rect for each in found("header .card"))
    assert (left["y"], left["x"] + left["width"] < right["x"]) == (right["y"], True)

    assert found("b, i, script") == []
    texts = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
    assert {"<b>x</b>", "_$\\oops$ {{7*7}}"} <= set(browser.execute_script(texts, "svg text"))
    assert "     2.0 s  robot_1: <i>tripped" in browser.execute_script(texts, "pre")
    assert "<b>x</b>" in browser.execute_script(texts, "th")

    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    addresses = browser.execute_script(
        "return [...document.querySelectorAll('*')].flatMap(each => [...each.attributes])"
        ".filter(each => ['href', 'src'].includes(each.localName)).map(each => each.value[0] == '#'"
        " ? '#' : each.value.split(':')[0])"
    )
    assert set(addresses) == {"#", "data"}

    browser.find_element(By.LINK_TEXT, "Timeline").click()
    assert browser.execute_script("return scrollY") > 0
    browser.set_window_size(500, 900)
    assert browser.execute_script("return document.body.scrollWidth <= innerWidth")


def test_each_figure_is_exported_with_its_data(page):
    folder = page.parent / "figures"
    names = {path.stem for path in folder.iterdir()}
    assert {"learning-by-episode", "1-structure", "3-timeline", "3-latency"} <= names
    data = {}
    for name in names:
        assert ElementTree.parse(folder / f"{name}.svg").getroot().tag.endswith("svg")
        assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        data[name] = list(csv.DictReader((folder / f"{name}.csv").read_text().splitlines()))
    ticks = [(float(row["episode"]), float(row["tick"])) for row in data["3-timeline"]]
    assert ticks == [(2, tick) for tick in range(50)]
    assert "constants.goal</th><td>3.0</td><td>3.5</td>" in page.read_text()
    assert "sensors to command</th><td>1.50</td>" in page.read_text()
    assert "one tick to the next</th><td>5.00</td>" in page.read_text()


def test_no_file_is_replaced_unless_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    succeeds("train", "lifting-structure", "--set", "episodes=1", "--out", "run")
    Path("report.html").write_text("mine")
    assert "--force" in refusal("report", "run", "--out", "report.html")
    assert "--force" in refusal("report", "run", "--figures", "run")
    assert ".html" in refusal("report", "run", "--out", "run/policy.yaml", "--force")
    assert succeeds("report", "run") == "report-2.html\n"
    assert Path("report.html").read_text() == "mine"
    succeeds("report", "run", "--out", "report.html", "--force")
    assert Path("report.html").read_text() == Path("report-2.html").read_text()
    assert "top layer first" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--episode", 9], "--episode: 9 is not in the bag; choose from 1 to 4"),
        (["--seconds", 50, 60], "the bag runs from 0 to 1.01 s"),
        (["--namespace", "b"], "--namespace lab/a"),
        (["nowhere"], "nowhere: No such file"),
        ([Path(__file__).parent], "is no run and no bag"),
    ],
)
def test_refusals(run, tmp_path, arguments, words):
    assert words in refusal("report", run / "bag", *arguments, "--out", tmp_path / "page.html")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kept", ["/decisions", "/settings"])
def test_a_bag_of_only_some_topics_is_reported_on(messages, tmp_path, kept):
    bag = write_bag(tmp_path / "bag", [each for each in messages if each[0].endswith(kept)])
    succeeds("report", bag, "--out", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "The bag has no message on observations" in page
    assert ("<h2>Timeline" in page) == (kept == "/decisions")

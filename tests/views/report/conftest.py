import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.expected_conditions import staleness_of
from selenium.webdriver.support.ui import Select, WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not (CHROMIUM and DRIVER):
        pytest.skip("needs chromium and its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in (*FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('profile')}"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


class Page:
    def __init__(self, browser, repo):
        self.browser, self.repo = browser, repo
        self.address = (repo.path / "memo-report.html").as_uri()

    def open(self, fragment=""):
        self.repo.memo("report")
        self.visit(self.address + fragment)

    def visit(self, address):
        """As a fresh tab does, with nothing left from the page before."""
        self.browser.get("about:blank")
        self.browser.get(address)

    def screen(self, width=1200, theme="light"):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        scheme = {"name": "prefers-color-scheme", "value": theme}
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def value(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def texts(self, selector):
        found = self.value("[...document.querySelectorAll(arguments[0])]", selector)
        return self.value("arguments[0].map((each) => each.textContent.trim())", found)

    def links(self, selector):
        pairs = "(each) => [each.textContent, each.getAttribute('href')]"
        found = self.value(f"[...document.querySelectorAll(arguments[0])].map({pairs})", selector)
        return dict(found)

    def titles(self):
        return self.texts(".card h4")

    def search(self, words):
        self.one("#q").send_keys(Keys.CONTROL, "a", Keys.NULL, words)
        return self.titles()

    def choose(self, name, value):
        Select(self.one(f"#{name}")).select_by_value(value)
        return self.titles()

    def click(self, selector):
        self._until_redrawn(self.one(selector).click)

    def follow(self, text):
        self._until_redrawn(self.browser.find_element("partial link text", text).click)

    def back(self):
        self._until_redrawn(self.browser.back)

    def _until_redrawn(self, act):
        title = self.one("#title")
        act()
        WebDriverWait(self.browser, 30, 0.02).until(staleness_of(title))

    def requests(self):
        events = (
            json.loads(each["message"])["message"] for each in self.browser.get_log("performance")
        )
        sent = (each["params"] for each in events if each["method"] == "Network.requestWillBeSent")
        return {each["request"]["url"] for each in sent if each["documentURL"].startswith("file:")}


@pytest.fixture
def page(browser, repo):
    """Every test also shows that the page logs no error, breaks no policy and asks for nothing."""
    page = Page(browser, repo)
    page.screen()
    yield page
    assert browser.get_log("browser") == []
    assert page.requests() - {"data:,"} == {page.address}


@pytest.fixture
def team(repo):
    """A small memory with something for every view and filter."""

    def decide(id, content, date, **fields):
        fields = {"kind": "decision", "createdAt": f"{date}T00:00:00Z", **fields}
        repo.remember(content, id=id, **fields)

    decide("redis", "Queue jobs in Redis.", "2023-02-01", paths=["src/jobs"])
    decide(
        "postgres",
        "Queue jobs in Postgres. We already run it, and `SKIP LOCKED` is enough.",
        "2024-03-01",
        paths=["src/jobs"],
        tags=["jobs"],
        supersedes=["redis"],
        source="adr",
    )
    decide("logs", "Never log Postgres tokens.", "2024-06-01", kind="constraint", paths=["src"])
    decide("cents", "Keep money in cents.", "2025-01-01", paths=["src/billing/money.py"])
    decide("kafka", "Stream events by Kafka.", "2025-02-01", status="proposed", paths=["src/jobs"])
    decide("cafe", "Meet at the café <now>.", "2025-03-01", kind="goal", author="Bo <bo@corp.test>")

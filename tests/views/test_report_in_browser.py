import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1200,900"),
)

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and its driver")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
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

    def open(self):
        self.repo.memo("report")
        self.browser.get(self.address)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return [text.strip() for text in self.browser.execute_script(script, selector)]

    def click(self, selector, until):
        self.one(selector).click()
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self.texts(until))

    def requests(self):
        events = (
            json.loads(each["message"])["message"] for each in self.browser.get_log("performance")
        )
        sent = (each["params"] for each in events if each["method"] == "Network.requestWillBeSent")
        return {each["request"]["url"] for each in sent if each["documentURL"] == self.address}


@pytest.fixture
def page(browser, repo):
    """Every test also shows that the page logs no error, breaks no policy and asks for nothing."""
    page = Page(browser, repo)
    yield page
    assert browser.get_log("browser") == []
    assert page.requests() - {"data:,"} == {page.address}


def test_search_filters_and_the_timeline_narrow_the_list(repo, page):
    queue, tokens, cafe = (
        "Queue jobs in Postgres.",
        "Never log Postgres tokens.",
        "Meet at the café <now>.",
    )
    repo.remember(queue, kind="decision", tags=["jobs"], createdAt="2025-01-10T00:00:00Z")
    repo.remember(tokens, kind="constraint", createdAt="2025-06-10T00:00:00Z")
    repo.remember(cafe, kind="goal", createdAt="2025-06-11T00:00:00Z")
    page.open()
    assert page.texts(".card .prose") == [cafe, tokens, queue]
    assert page.texts("main h2") == ["June 2025", "January 2025"]

    page.one("[name=query]").send_keys("POSTGRES")
    assert page.texts(".card .prose") == [tokens, queue]
    page.one("label[data-kind=constraint]").click()
    assert page.texts(".card .prose") == [tokens]
    page.click("#clear", until=".card[data-kind=goal]")
    page.one("[name=query]").send_keys('"cafe <now"')
    assert page.texts(".card .prose") == [cafe]
    page.click("#clear", until=".card[data-kind=decision]")
    page.one(".bars [title^='2025-06']").click()
    assert page.texts("#count") == ["2 records in 2025-06"]
    page.click("#clear", until=".card[data-kind=decision]")
    Select(page.one("[name=tag]")).select_by_value("jobs")
    assert page.texts(".card .prose") == [queue]


def test_a_chain_runs_from_the_first_decision_to_the_one_in_force(repo, page):
    steps, ids = (
        [f"Queue jobs in {name} from now on." for name in ("cron", "Redis", "Postgres")],
        [],
    )
    for text in steps:
        ids.append(repo.remember(text, kind="decision", supersedes=ids[-1:]))
    page.open()
    assert page.texts(".card .prose") == steps[2:]
    page.click("nav [href='#chains']", until=".chain")
    assert page.texts(".chain li > a") == steps
    page.click(".chain li > a", until=".card.retired")
    assert page.texts(".card .prose, .card dd a") == steps[:2]


def test_a_record_whose_code_is_gone_is_marked_stale(repo, page):
    repo.commit("Add the queue", {"queue.py": "jobs = []\n"})
    repo.remember("The queue is a plain list.", kind="decision", paths=["queue.py"])
    repo.remember("Never log access tokens.", kind="constraint")
    repo.git("rm", "queue.py")
    repo.commit("Remove the queue")
    page.open()
    Select(page.one("[name=status]")).select_by_value("stale")
    assert page.texts(".card .prose") == ["The queue is a plain list."]
    assert "queue.py" in page.one(".warning").text


def test_the_graph_is_drawn_and_a_node_opens_its_connections(repo, page):
    for key in ("billing", "ledger", "payouts"):
        repo.memo("node", "store", key, f"The {key} service")
    repo.memo("link", "billing", "ledger", "payouts", "--as", "settle together")
    page.open()
    page.click("nav [href='#graph']", until=".graph line")
    page.click(".graph [href='#graph=billing'] circle", until=".connection")
    assert {"ledger", "payouts"} <= set(page.texts(".connection a"))
    assert "settle together →" in page.texts(".connection span")


def test_hostile_text_stays_text_in_every_view(repo, page):
    hostile = "</script><!--<script><img src=x onerror=alert(1)><svg/onload=alert(1)>{{7*7}}"
    urls = [
        "javascript:alert(1)",
        " JaVaScRiPt:alert(1)",
        "data:text/html,x",
        "https://example.com/",
    ]
    refs = [{"sourceType": "url", "url": url} for url in urls]
    fields = {"title": hostile, "tags": [hostile], "author": hostile, "sourceRefs": refs}
    old = repo.remember(f"{hostile} [a](javascript:alert(1))", id="__proto__", **fields)
    repo.remember(f"![b](x.png) {hostile}", id='"><img/src=x>#&', supersedes=[old], **fields)
    page.open()
    assert page.texts(".card h3") == [hostile]
    views = {
        "nav [href='#graph']": ".graph",
        "nav [href='#chains']": ".chain",
        ".chain li > a": ".card",
    }
    for link, drawn in views.items():
        page.click(link, until=drawn)
        assert page.texts("img, [onload], [onerror], main script") == []
    assert page.texts("a[href]:not([href^='#'])") == ["https://example.com/"]


def test_a_long_list_is_drawn_a_page_at_a_time_and_searched_whole(repo, page):
    repo.capture(*({"content": f"Tenant t{n:03} lives on its own shard."} for n in range(120)))
    page.open()
    assert len(page.texts(".card")) == 50
    page.one(".more").click()
    assert len(page.texts(".card")) == 100
    page.one("[name=query]").send_keys("t007")
    assert page.texts(".card .prose") == ["Tenant t007 lives on its own shard."]


def test_an_empty_memory_gives_a_page_that_says_so(page):
    page.open()
    assert page.texts(".empty") == ["No record matches."]

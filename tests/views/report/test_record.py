import pytest

ZONES = """# 1. Split the zones

## Status

Accepted

## Decision

Each stack has a zone of its own, as [the plan](../../infra/dns.tf) shows.

![The zones](./zones%20map.png?raw=true)

It builds on [the network](0002-its-old-name.md#ranges), and not on [a lost page](lost.md).
"""
NETWORK = "# 2. One network\n\n## Status\n\nAccepted\n\n## Decision\n\nAll stacks share one VPC.\n"


@pytest.mark.parametrize(
    ("site", "files", "commits"),
    [
        ("github.com", "blob", "commit"),
        ("gitlab.com", "-/blob", "-/commit"),
        ("codeberg.org", "src/commit", "commit"),
    ],
)
def test_a_record_links_to_other_records_and_to_the_forge(repo, page, site, files, commits):
    documents = {"docs/adr/0001-zones.md": ZONES, "docs/adr/0002-network.md": NETWORK}
    repo.commit("Start", {**documents, "docs/adr/zones map.png": "png", "infra/dns.tf": "zone {}"})
    tip = repo.git("rev-parse", "HEAD")
    repo.memo("backfill")
    source = {"sourceType": "commit", "sourceId": tip}
    repo.remember("Zones are private.", id="a", paths=["infra", "gone.tf"], sourceRefs=[source])
    repo.git("remote", "add", "origin", f"git@{site}:acme/shop.git")
    home = f"https://{site}/acme/shop"
    page.open("#record=a")
    assert page.links("dd a[href^=http]") == {
        f"commit {tip[:10]}": f"{home}/{commits}/{tip}",
        "infra": f"{home}/{files}/{tip}/infra",
    }
    page.follow("Timeline")
    page.follow("Split the zones")
    links = page.links(".prose a")
    assert links["the plan"] == f"{home}/{files}/{tip}/infra/dns.tf"
    assert links["Image: The zones"] == f"{home}/{files}/{tip}/docs/adr/zones%20map.png"
    assert links["a lost page"] is None
    page.follow("the network")
    assert page.texts("#title") == ["One network"]


@pytest.mark.parametrize(
    ("fields", "title", "body"),
    [
        ({"content": "Use cents. Floats drift."}, "Use cents.", "Floats drift."),
        ({"content": "Use cents, e.g. Euro cents."}, "Use cents, e.g. Euro cents.", ""),
        ({"content": "# Money\n\nFloats drift."}, "Money", "Floats drift."),
        ({"content": "# 7. Money\n\nFloats drift.", "title": "Money"}, "Money", "Floats drift."),
        ({"content": "Money is in cents.", "title": "Money"}, "Money", "Money is in cents."),
    ],
)
def test_a_title_is_said_once_and_no_text_is_lost(repo, page, fields, title, body):
    repo.remember(**fields, id="money")
    page.open("#record=money")
    assert page.texts("#title, .document .prose") == [title, body]


def test_a_retired_record_says_so_and_leads_to_the_one_in_force(team, page):
    page.open("#chains")
    assert page.texts("#count") == ["1 chain"]
    assert page.texts(".step > a") == ["Queue jobs in Redis.", "Queue jobs in Postgres."]
    page.click(".step > a")
    assert "no longer in force" in page.one(".notice").text
    page.click(".notice a")
    assert page.texts("#title") == ["Queue jobs in Postgres."]
    assert page.texts(".related a") == ["Stream events by Kafka.", "Never log Postgres tokens."]


def test_the_graph_has_the_names_that_people_use_once_each(repo, team, page):
    repo.memo("node", "store", "person_sarah_chen", "Ask sarah@corp.test", "--type", "person")
    repo.memo("node", "store", "tech_postgres", "The main database", "--type", "tech")
    repo.memo("link", "person_sarah_chen", "tech_postgres", "--as", "looks after")
    repo.memo("link", "user_profile", "tech_postgres", "--as", "chose")
    repo.remember("Retry in the `jobs` module.", kind="decision")
    page.open("#graph")
    names = page.texts(".chips a span:first-child")
    assert {"Sarah Chen", "PostgreSQL", "jobs", repo.git("config", "user.name")} <= set(names)
    assert len(names) == len(set(names))
    page.follow("PostgreSQL")
    assert "person · looks after PostgreSQL" in page.texts(".things .quiet")
    assert page.texts(".records a") == page.titles() != []
    assert page.one(".fan").is_displayed()
    page.screen(width=360)
    assert not page.one(".fan").is_displayed()
    assert page.one(".things a").is_displayed()
    assert "corp.test" not in page.browser.page_source
    assert repo.git("config", "user.email") not in page.browser.page_source


def test_hostile_text_stays_text_in_every_view(repo, page):
    hostile = "</script><!--<script><img src=x onerror=alert(1)><svg/onload=alert(1)>{{7*7}}"
    urls = ["javascript:alert(1)", " JaVaScRiPt:x", "data:text/html,x", "https://example.com/"]
    refs = [{"sourceType": "url", "url": url} for url in urls]
    fields = {"title": hostile, "tags": [hostile], "author": hostile, "sourceRefs": refs}
    fields |= {"source": hostile[:40], "paths": ["<img src=x>/a.py"]}
    old = repo.remember(f"{hostile} [a](javascript:alert(1))", id="__proto__", **fields)
    repo.remember(f"![b](x.png) {hostile}", id='"><img/src=x>#&', supersedes=[old], **fields)
    page.open()
    assert page.search("onerror") == [hostile]
    tab = "nav [data-view={}]".format
    for link in (tab("folders"), tab("graph"), ".chips a", tab("chains"), ".step:last-child > a"):
        page.click(link)
        assert page.texts("img, [onload], [onerror], main script") == []
    assert page.texts("#title") == [hostile]
    assert page.texts("a[href]:not([href^='#'])") == ["https://example.com/"]

import re


def test_in_force_means_active(team, page):
    page.open()
    assert page.texts("#overview") == ["4 in force · 1 proposed · 1 retired"]
    assert "Stream events by Kafka." not in page.titles()
    assert page.choose("status", "proposed") == ["Stream events by Kafka."]


def test_every_count_is_of_what_its_choice_shows(team, page):
    page.open("#timeline&path=src")
    for name in ("status", "kind", "source", "tag"):
        select = page.one(f"#{name}")
        options = page.value("[...arguments[0].options].map((o) => [o.value, o.text])", select)
        for value, text in reversed(options):
            assert text.endswith(f"({len(page.choose(name, value))})"), text
    for view, selector in (("timeline", ".bars a"), ("folders&path=src", ".chips a")):
        page.visit(f"{page.address}#{view}")
        offered = page.links(selector)
        assert len(offered) == 2
        for text, fragment in offered.items():
            page.visit(page.address + fragment)
            assert re.search(r"\d", text)[0] == str(len(page.titles())), text


def test_bars_are_labelled_and_a_year_opens_into_months(team, page):
    page.open()
    assert page.texts(".bars .quiet") == ["2023", "2024", "2025"]
    assert page.texts(".bars b") == ["0", "2", "2"]
    page.click("#bar-2024")
    page.click("#bar-2024-06")
    assert page.titles() == ["Never log Postgres tokens."]
    assert page.value("document.activeElement.ariaLabel") == "June 2024: 1 record"
    page.click("#clear")
    assert page.texts("#count") == ["4 records"]


def test_a_folder_shows_what_holds_above_it_and_inside_it(repo, team, page):
    repo.remember("Ship no SQL in templates.", kind="constraint", paths=["web/*.html"])
    page.open("#folders")
    page.follow("src/")
    page.follow("billing/")
    assert page.texts("#view :is(h3, h4)") == [
        *("On all of it", "Never log Postgres tokens."),
        *("On something inside it", "Keep money in cents."),
    ]
    for typed, count in (("./web/", 1), ("web/a/b.html", 1), ("web/a.css", 0), ("sr", 0)):
        page.visit(f"{page.address}#folders&path={typed}")
        assert len(page.titles()) == count, typed


def test_a_followed_record_is_filtered_by_its_origin_and_not_linked_to_our_forge(repo, page):
    repo.commit("Start", {"a.py": "a = 1\n"})
    other = repo.clone("platform")
    commit = {"sourceType": "commit", "sourceId": "a" * 40}
    other.remember("Services speak TLS only.", kind="constraint", sourceRefs=[commit])
    repo.remember("Keep money in cents.", kind="decision")
    repo.memo("follow", "platform", other.path)
    repo.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    page.open()
    assert page.choose("origin", "This repository") == ["Keep money in cents."]
    assert page.choose("origin", "platform") == ["Services speak TLS only."]
    page.click(".card h4 a")
    assert page.texts("a[href^=http]") == []


def test_a_record_whose_code_is_gone_is_marked_stale(repo, page):
    repo.commit("Add the queue", {"queue.py": "jobs = []\n"})
    repo.remember("The queue is a plain list.", kind="decision", paths=["queue.py"])
    repo.remember("Never log access tokens.", kind="constraint")
    repo.git("rm", "queue.py")
    repo.commit("Remove the queue")
    page.open()
    assert page.choose("status", "stale") == ["The queue is a plain list."]
    page.click(".card h4 a")
    assert "queue.py" in page.one(".notice").text

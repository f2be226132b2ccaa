"""The review of a pair of schemas, by keyboard."""

import json
import re

import pytest
from playwright.sync_api import expect

PAIR = "members/crm"
DECIDED = {"/given": "/name", "/family": "/name", "/mail": "/email", "/sex": "/gender", "/home town": "/city"}


def card(page, side):
    return page.get_by_role("region", name=side).get_by_role("heading", level=2)


def press(page, key, notice):
    """Presses a decision key, and waits until the page has stored the decision and moved on."""
    page.keyboard.press(key)
    expect(page.locator("#notices")).to_contain_text(notice)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def show(page, name):
    """Opens a source element, whichever group the matcher has put it in."""
    page.keyboard.press("t")
    page.get_by_role("tree", name="Source schema").get_by_text(name, exact=True).click()
    page.keyboard.press("Enter")
    expect(card(page, "Source")).to_have_text(name)


def pick(page, words, notice):
    page.keyboard.press("p")
    page.get_by_role("combobox").fill(words)
    press(page, "Enter", notice)


def download(page, start):
    with page.expect_download() as saving:
        start()
    return saving.value.path().read_text()


@pytest.fixture
def review(page, server):
    server.add("members.csv", "crm.mkb.json")
    page.goto(f"/#/match/{PAIR}?precision=100")
    expect(card(page, "Source")).to_be_visible()
    return page


def test_each_decision_takes_one_key_and_can_be_undone(review, server):
    conditions = []
    review.on("request", lambda sent: sent.method == "PATCH" and conditions.append(sent.headers.get("if-match")))
    show(review, "home town")
    expect(card(review, "Target")).to_have_text("city")
    expect(review.locator("mark")).to_have_text(["Leeds", "Leeds"])
    expect(review.locator(".sentence")).not_to_be_empty()

    press(review, "r", "home town is not city")
    expect(review.get_by_role("list", name="Candidates")).not_to_contain_text("city")
    press(review, "u", "Undone: home town is not city")
    press(review, "a", "home town → city")
    show(review, "locker")
    press(review, "n", "locker has no match")
    show(review, "family")
    pick(review, "nam", "family → name")
    assert server.confirmed(PAIR) == {("/home town", "/city"), ("/family", "/name")}

    press(review, "u", "Undone: family → name")
    expect(card(review, "Source")).to_have_text("family")
    mapping = server.call("GET", f"mappings/{PAIR}")
    assert (len(mapping["correspondences"]), mapping["rejected"], mapping["unmatched"]) == (1, [], ["/locker"])
    assert len(conditions) == 4
    assert all(conditions)


def test_the_list_follows_the_servers_ranking_to_its_end(review, server):
    question = {"source": "members", "target": "crm", "precision": 1}
    decided = 0
    while waiting := server.call("POST", "match", json=question)["review"]:
        expect(review.get_by_role("option").locator("b")).to_have_text([path[1:] for path in waiting])
        press(review, "n", f"{card(review, 'Source').inner_text()} has no match")
        decided += 1
    assert decided > 1
    expect(review.get_by_text("Nothing left to review")).to_be_visible()


def test_a_slow_ranking_neither_holds_up_the_reviewer_nor_swaps_the_candidate(review, server):
    held = []
    review.route("**/v1/match", lambda route: held.append(route))
    first = card(review, "Source").inner_text()
    with review.expect_request("**/v1/match"):
        review.keyboard.press("n")
    expect(card(review, "Source")).not_to_have_text(first)
    source, target = (card(review, side).inner_text() for side in ("Source", "Target"))
    answer = held[0].fetch().json()
    for match in answer["matches"]:
        match["candidates"].reverse()
    held[0].fulfill(json=answer)
    expect(review.locator("#notices")).to_contain_text(f"{first} has no match")
    review.unroute("**/v1/match")
    press(review, "a", f"{source} → {target}")
    assert server.confirmed(PAIR) == {(f"/{source}", f"/{target}")}


def test_a_key_held_down_decides_once(review, server):
    review.keyboard.down("n")
    expect(review.locator("#notices")).to_contain_text("has no match")
    review.keyboard.down("n")
    press(review, "u", "Undone")
    assert [record["action"] for record in server.call("GET", "history")["items"]].count("patch_mapping") == 1


def test_a_colleagues_other_decisions_are_kept_without_a_question(review, server):
    show(review, "home town")
    server.decide(PAIR, {"/mail": "/email"})
    press(review, "a", "home town → city")
    assert server.confirmed(PAIR) == {("/mail", "/email"), ("/home town", "/city")}


@pytest.mark.parametrize(("choice", "target"), [("Keep theirs", "/country"), ("Replace it with mine", "/city")])
def test_a_colleagues_decision_on_the_same_element_is_shown_first(review, server, choice, target):
    show(review, "home town")
    server.decide(PAIR, {"/home town": "/country"})
    review.keyboard.press("a")
    expect(review.get_by_role("dialog")).to_contain_text("country")
    assert server.confirmed(PAIR) == {("/home town", "/country")}
    review.get_by_role("button", name=choice).click()
    expect(review.locator("#notices")).not_to_be_empty()
    assert server.confirmed(PAIR) == {("/home town", target)}


def test_a_colleagues_decision_counts_as_unseen_until_a_ranking_shows_it(review, server):
    first, second = review.get_by_role("option").locator("b").all_inner_texts()[:2]
    server.decide(PAIR, {f"/{second}": "/country"})
    review.route("**/v1/match", lambda route: None)
    with review.expect_request("**/v1/match"):
        review.keyboard.press("n")
    expect(card(review, "Source")).to_have_text(second)
    review.keyboard.press("n")
    expect(review.get_by_role("dialog")).to_contain_text("country")
    assert server.call("GET", f"mappings/{PAIR}")["unmatched"] == [f"/{first}"]


def test_a_decision_that_was_not_stored_says_so(review, server):
    show(review, "home town")
    server.process.kill()
    press(review, "a", "The list is out of date")
    expect(review.get_by_role("alert").first).to_contain_text("Not saved: home town → city")
    expect(review.get_by_role("button", name=re.compile("Decided"))).to_have_text("0Decided")


def test_rules_exports_and_conversion(page, server):
    server.add("members.csv", "crm.mkb.json")
    server.decide(PAIR, DECIDED, complete=True)
    page.goto(f"/#/match/{PAIR}?tab=output")
    page.get_by_role("row", name="several sources, no rule").get_by_text("Add a rule").click()
    page.get_by_role("button", name="Move up").click()
    page.get_by_label("Separator").fill("-")
    press(page, "Enter", "Saved the rule for name")
    page.get_by_role("row", name="values need a map").get_by_text("Add a rule").click()
    expect(page.get_by_label("What F becomes")).to_have_value("female")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Nothing stands in the way")).to_be_visible()

    data = {
        "name": "new.csv",
        "mimeType": "text/csv",
        "buffer": b"given,family,mail,sex,home town\nDi,Roy,d@x.org,F,Pau",
    }
    converted = download(page, lambda: page.locator("input[type=file]").set_input_files(data))
    assert converted.splitlines()[1] == "Roy-Di,d@x.org,female,Pau,"
    page.keyboard.press("Escape")

    page.keyboard.press("e")
    marks = {"CSV": "/mail", "SSSOM": "skos:", "Alignment RDF": "<Cell", "SQL view": "VIEW", "dbt model": "{{"}
    for name, mark in marks.items():
        assert mark in download(page, page.get_by_role("dialog").get_by_text(name, exact=True).click)


def test_trees_join_fold_and_decide(page, server):
    server.add("order.xml", "crm.mkb.json")
    server.decide("order/crm", {"/order/billTo/city": "/city"}, complete=True)
    page.goto("/#/match/order/crm?tab=trees")
    source, target = (page.get_by_role("tree", name=f"{side} schema") for side in ("Source", "Target"))
    lines = page.locator(".lines .confirmed")
    expect(lines).to_have_count(1)
    unfolded = lines.get_attribute("d")
    source.get_by_text("billTo").click()
    page.keyboard.press("ArrowLeft")
    expect(source.get_by_role("treeitem")).to_have_count(5)
    expect(lines).not_to_have_attribute("d", unfolded)
    source.get_by_text("name").click()
    target.get_by_text("name").click()
    press(page, "a", "name → name")
    expect(lines).to_have_count(2)
    assert ("/order/shipTo/name", "/name") in server.confirmed("order/crm")


def test_a_group_is_confirmed_by_keyboard(page, server):
    server.add("members.csv", "crm.mkb.json")
    targets = ("/name", "/email", "/gender", "/city", "/country")
    server.decide(PAIR, DECIDED, rejected=[{"source": "/locker", "target": target} for target in targets])
    page.goto(f"/#/match/{PAIR}")
    expect(page.get_by_role("listbox")).to_be_focused()
    page.keyboard.type("ggc")
    page.get_by_role("dialog").get_by_role("button", name="Confirm").focus()
    press(page, "Enter", "as having no match")
    assert server.call("GET", f"mappings/{PAIR}")["unmatched"] == ["/locker"]


def test_inner_elements_show_which_of_their_children_are_matched(page, server):
    for name in ("a", "b"):
        schema = json.dumps({"elements": [{"path": f"/buyer/{leaf}"} for leaf in ("city", "fax")]})
        server.call("PUT", f"schemas/{name}", params={"filename": "s.mkb.json"}, content=schema)
    server.decide("a/b", {"/buyer": "/buyer", "/buyer/city": "/buyer/city"}, complete=True)
    page.goto("/#/match/a/b?tab=trees")
    expect(page.get_by_role("tree")).to_have_count(2)
    show(page, "buyer")
    expect(page.locator("mark")).to_have_text(["city", "city"])


def test_a_target_without_samples_borrows_those_of_its_precedent(page, server):
    for name, towns in {"old": "Leeds\nPau\n", "new": "Leeds\nOsaka\n"}.items():
        server.call("PUT", f"schemas/{name}", params={"filename": "s.csv", "header_row": 1}, content=f"town\n{towns}")
    server.call("PUT", "schemas/bare", params={"filename": "s.sql"}, content="CREATE TABLE t (city text);")
    server.decide("old/bare", {"/town": "/t/city"})
    page.goto("/#/match/new/bare?tab=trees")
    expect(page.get_by_role("tree")).to_have_count(2)
    show(page, "town")
    expect(page.get_by_role("region", name="Target")).to_contain_text("Borrowed from town in old")
    expect(page.locator("mark")).to_have_text(["Leeds", "Leeds"])


def test_the_matrix_leads_to_the_pair_under_its_cursor(review):
    show(review, "home town")
    review.keyboard.press("m")
    expect(review.locator(".readout")).to_contain_text("home town → city")
    colours = (
        """canvas => new Set(new Uint32Array(canvas.getContext("2d").getImageData(210, 150, 90, 90).data.buffer))"""
    )
    review.wait_for_function(f"({colours})(document.querySelector('canvas')).size > 3")
    review.keyboard.press("ArrowUp")
    review.keyboard.press("Enter")
    expect(card(review, "Source")).to_have_text("sex")
    expect(card(review, "Target")).to_have_text("city")


def test_the_picker_puts_the_exact_name_first_among_5000(page, server):
    names = [f"/a/total_{number}" for number in range(4997)] + ["/total/net", "/b/subtotal", "/z/Total"]
    wide = json.dumps({"elements": [{"path": path} for path in names]})
    server.call("PUT", "schemas/wide", params={"filename": "wide.mkb.json"}, content=wide)
    server.add("members.csv")
    page.goto("/#/match/members/wide?tab=trees")
    expect(page.get_by_role("tree")).to_have_count(2)
    show(page, "locker")
    page.keyboard.press("p")
    page.keyboard.type("total")
    options = page.get_by_role("dialog").get_by_role("option")
    expect(options.locator("b")).to_contain_text([re.compile("^total$", re.IGNORECASE)] * 2 + ["total_"])
    assert sorted(options.locator("b").all_inner_texts()[:2]) == ["Total", "total"]
    assert options.count() < 50
    page.keyboard.type(" z")
    press(page, "Enter", "locker → Total")
    assert server.confirmed("members/wide") == {("/locker", "/z/Total")}


def test_names_and_values_stay_text(page, server):
    markup = "<img src=x onerror=alert(1)>"
    for name in ("a", "b"):
        query = {"filename": "a.csv", "header_row": 1, "delimiter": ","}
        server.call("PUT", f"schemas/{name}", params=query, content=f"{markup},__proto__\n<hr>,constructor\n")
    server.decide("a/b", {f"/{markup}": f"/{markup}"})
    for address in ("match/a/b?tab=trees", "match/a/b?tab=output", "schemas/a", "history", "search?words=onerror"):
        page.goto(f"/#/{address}")
        expect(page.get_by_text(markup).first).to_be_visible()
        expect(page.locator("main img, main hr")).to_have_count(0)
    page.goto("/#/match/a/b?tab=trees")
    expect(page.get_by_role("tree")).to_have_count(2)
    show(page, markup)
    expect(page.locator("mark")).to_have_text(["<hr>", "<hr>"])

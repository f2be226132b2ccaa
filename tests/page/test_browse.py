"""Everything around the review: starting one, browsing, domains, jobs and tokens."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

FILES = Path(__file__).parent / "files"

DROP = """(node, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  node.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(place, *names, **files):
    place.evaluate(DROP, {name: (FILES / name).read_text() for name in names} | files)


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def test_two_dropped_files_give_a_proposal_with_nothing_fetched_from_elsewhere(page, server):
    urls = []
    page.on("request", lambda sent: urls.append(sent.url))
    response = page.goto("/")
    drop(page.get_by_role("heading", name="Match two schemas"), "members.csv", "crm.mkb.json")
    expect(page.get_by_role("heading", name="members → crm")).to_be_visible()
    expect(page.get_by_role("listbox", name="Source elements")).to_be_focused()
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert all(url.startswith(str(server.base_url)) for url in urls)


def test_a_bad_file_is_explained_and_a_stored_name_is_not_taken_unasked(page, server):
    server.add("members.csv", "crm.mkb.json")
    page.goto("/")
    source, target = (page.get_by_role("region", name=name) for name in ("Source", "Target"))
    drop(source, **{"cut.xml": "<order><name>"})
    expect(source.get_by_role("alert")).to_contain_text("line 1")
    drop(source, **{"members.csv": "town,mail\nPau,di@example.org\n"})
    click(target, "Use a stored schema")
    page.get_by_role("option", name="crm").click()
    click(page, "Match")
    page.get_by_role("dialog", name="already stored").get_by_label("Name").fill("guests")
    click(page, "Store")
    expect(page.get_by_role("heading", name="guests → crm")).to_be_visible()
    assert server.call("GET", "schemas/members")["version"] == 1


def test_empty_and_failed_pages_say_so(page):
    texts = {
        "schemas": "No schemas yet",
        "mappings": "No mappings yet",
        "history": "Nothing has happened yet",
        "learning": "Nothing measured yet",
        "match/nobody/nobody": "nobody",
        "elsewhere": "No such page",
    }
    for address, text in texts.items():
        page.goto(f"/#/{address}")
        expect(page.locator("main .empty").first).to_contain_text(text)


def test_search_history_and_deletion(page, server):
    server.add("members.csv", "crm.mkb.json")
    server.decide("members/crm", {"/mail": "/email"})
    page.goto("/#/history")
    page.get_by_label("Filter by person").fill("mail")
    page.get_by_role("row", name="mail → email").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("row", name="Undid change")).to_be_visible()
    assert server.confirmed("members/crm") == set()

    page.keyboard.press("/")
    page.keyboard.type("locker\n")
    page.get_by_role("link", name="locker").click()
    expect(page.get_by_role("region", name="Element")).to_contain_text("230")
    click(page, "Delete")
    click(page, "Delete for good")
    expect(page.get_by_text("1 schema stored")).to_be_visible()


def test_constraints_are_written_adopted_and_never_overwritten(page, server):
    server.add("crm.mkb.json")
    for number in range(5):
        server.call("PUT", f"schemas/s{number}", params={"filename": "s.csv"}, content=f"town,n{number}\nPau,1\n")
        server.decide(f"s{number}/crm", {"/town": "/city"}, complete=True)
    page.goto("/#/domains/crm")
    click(page, "Make it a domain")
    constraints = page.get_by_role("region", name="Constraints")
    click(constraints, "Add")
    page.get_by_text("Choose an element").click()
    page.get_by_role("option", name="email").click()
    click(page, "Save")
    expect(constraints).to_contain_text("email is matched at most once")
    click(page, "Make it hard")
    expect(constraints.get_by_role("listitem")).to_have_count(2)

    domain = server.call("GET", "domains/crm")
    assert domain["constraints"][0].items() >= {"kind": "frequency", "label": "/email", "max": 1}.items()
    server.call("PUT", "domains/crm", json=domain | {"synonyms": [["town", "city"]]})
    click(constraints, "Remove")
    expect(page.get_by_role("alert")).to_contain_text("someone else")
    expect(page.get_by_role("region", name="Synonyms")).to_contain_text("town = city")
    assert server.call("GET", "domains/crm")["constraints"] == domain["constraints"]


def test_a_job_runs_to_its_end_and_plots_accuracy(page, server):
    server.add("members.csv", "order.xml", "crm.mkb.json")
    server.decide("members/crm", {"/home town": "/city"}, complete=True)
    server.decide("order/crm", {"/order/billTo/city": "/city"}, complete=True)
    page.goto("/#/learning")
    click(page, "Retrain now")
    expect(page.get_by_role("row", name="Retraining")).to_contain_text("done")
    points = server.call("GET", "stats")["accuracy"]
    assert points
    expect(page.locator(".plot circle")).to_have_count(2 * len(points))


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    page.emulate_media(color_scheme="dark")
    page.goto("/")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    click(page, "Light")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


class TestTokens:
    @pytest.fixture
    def server_options(self, tmp_path):
        tokens = tmp_path / "tokens"
        tokens.touch(mode=0o600)
        tokens.write_text("writer write secret-of-the-writer\nreader read secret-of-the-reader\n")
        return ["--tokens", tokens]

    def test_a_reader_looks_and_a_writer_decides(self, page, server):
        server.headers["Authorization"] = "Bearer secret-of-the-writer"
        server.add("members.csv", "crm.mkb.json")
        page.goto("/#/match/members/crm?precision=100")
        for secret in ("not-a-known-secret", "secret-of-the-reader"):
            page.get_by_role("textbox", name="Token").fill(secret)
            click(page, "Continue")
        click(page.get_by_role("group", name="Decisions"), "No match")
        expect(page.get_by_role("alert")).to_contain_text("Not saved")

        page.goto("/#/match/members/crm?precision=100&token=secret-of-the-writer")
        click(page.get_by_role("group", name="Decisions"), "No match")
        expect(page.get_by_role("button", name="Decided")).to_have_text("1Decided")
        expect(page.locator(".notice:not(.error)")).to_contain_text("has no match")
        assert "secret" not in page.url
        assert server.call("GET", "history")["items"][0]["who"] == "writer"

"""Each test gets a new `mkb serve` and a new tab of headless Chromium, and fails if the page logs an error."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from program import Server, serving

FILES = Path(__file__).parent / "files"

expect.set_options(timeout=20_000)


class Colleague(Server):
    """The API, as a second reviewer would use it."""

    def add(self, *names):
        for name in names:
            content = (FILES / name).read_bytes()
            self.call("PUT", f"schemas/{name.partition('.')[0]}", params={"filename": name}, content=content)

    def decide(self, pair, targets, **more):
        pairs = [{"source": source, "target": target} for source, target in targets.items()]
        self.call("PATCH", f"mappings/{pair}", json={"correspondences": pairs, **more})

    def confirmed(self, pair):
        pairs = self.get(f"/v1/mappings/{pair}").json().get("correspondences", [])
        return {(entry["source"], entry["target"]) for entry in pairs}


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium")
    assert program, "The page's tests need chromium on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def server_options():
    return []


@pytest.fixture
def server(workplace, server_options):
    with serving(*server_options, client=Colleague) as client:
        yield client


@pytest.fixture
def page(browser, server):
    errors = []

    def log(message):
        # A refused request is logged too, and the page handles those. A breach of the security policy is not one.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            errors.append(message.text)

    with browser.new_context(base_url=str(server.base_url), viewport={"width": 1280, "height": 800}) as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error.stack))
        tab.on("console", log)
        yield tab
    assert errors == []

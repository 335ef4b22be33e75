import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with sync_playwright() as playwright:
        home = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), env=home)


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if the page asks for another file, opens a dialog or complains."""
    incidents, pages = [], []

    def open_page(path, fragment="", **options):
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: request.url == path.as_uri() or incidents.append(request.url))
        page.on("console", lambda message: incidents.append(message.text))
        page.on("pageerror", lambda error: incidents.append(error.stack))
        page.on("dialog", lambda dialog: (incidents.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri() + fragment)
        page.incidents = incidents
        return page

    yield open_page
    for page in pages:
        page.close()
    assert incidents == []

"""The report in real Chromium. docs/report.md says how to run these."""

import shutil

import pytest
from test_report import TRAPPED, hostile, trap  # noqa: F401

pytestmark = pytest.mark.live

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. Its `trouble` lists each dialog, error, console message and request."""
    file = tmp_path / "report.html"

    def visit(html, width=1200, **options):
        file.write_text(html, encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        page.search = search = []
        page.on("dialog", lambda dialog: (search.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: search.append(error.message))
        page.on("console", lambda message: search.append(message.text))
        page.on("request", lambda request: request.url == file.as_uri() or search.append(request.url))
        page.goto(file.as_uri())
        return page

    yield visit
    for context in browser.contexts:
        context.close()


@pytest.fixture
def html(request):
    return request.getfixturevalue("hostile").report()


@pytest.mark.parametrize("with_policy", [True, False])
def test_hostile_text_is_shown_and_does_nothing(visit, html, with_policy):
    page = visit(html if with_policy else html.replace("Content-Security-Policy", "Nothing"))
    page.check("#routine")

    for part, fields in TRAPPED.items():
        shown = page.inner_text(part if part == "header" else f"#{part}")
        assert [field for field in fields if trap(field) not in shown] == [], part
    page.locator("circle.firing").last.hover()
    assert trap("message") in page.inner_text("#tip")
    page.locator("#lessons a.id", has_text=trap("lesson")).click()
    assert page.input_value("#search") == trap("lesson")
    assert page.title().startswith("<img src=x onerror=alert(3)>")
    assert (page.locator("img").count(), page.locator("script").count(), page.search) == (0, 1, [])


@pytest.mark.parametrize(("with_policy", "title"), [(True, "safe"), (False, "ran")])
def test_the_policy_would_stop_a_script_that_got_through(visit, html, with_policy, title):
    html = html.replace("<title>", "<title>safe</title><script>document.title = 'ran'</script><title>", 1)

    assert visit(html if with_policy else html.replace("Content-Security-Policy", "Nothing")).title() == title


@pytest.mark.parametrize("width", [320, 768, 1200])
def test_nothing_sticks_out(visit, html, brain, width):
    too_wide = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.innerText)"
    for each in (html, brain.report()):
        assert visit(each, width).locator("html, .card, .cards > li, #entries").evaluate_all(too_wide) == []


def test_the_log_is_searched_by_every_word_in_any_case(visit, brain):
    brain.record("habit:read-first", True, "Read the Cart module")
    brain.record("habit:read-first", False, "Skipped the tests")
    brain.record("skill:triage", True, "Found the cart's bug")
    page = visit(brain.report())
    rows = page.locator("#entries li:visible")

    assert rows.filter(has_text="outcome").count() == 0
    page.check("#routine")
    assert rows.filter(has_text="outcome").count() == 3
    page.uncheck("#routine")
    page.fill("#search", "CART habit:")
    assert ["Read the Cart module" in text for text in rows.all_inner_texts()] == [True]
    page.locator("#weights a.id", has_text="skill:triage").click()
    assert rows.locator("b").all_inner_texts() == ["outcome", "neurogenesis"]


def test_a_finger_brings_up_a_tooltip(visit, html):
    page = visit(html, 360, has_touch=True)
    page.locator("#mistakes .band").nth(6).scroll_into_view_if_needed()
    page.wait_for_function("() => new Promise(done => requestAnimationFrame(() => done(true)))")
    page.locator("#mistakes .band").nth(6).tap()

    box = page.locator("#tip").bounding_box()
    assert page.inner_text("#tip") == "2 Mar 2026\nFirst time: 1"
    assert 0 <= box["x"] < box["x"] + box["width"] <= 360


def test_it_follows_the_system_theme_until_it_is_switched(visit, brain):
    def is_dark(page):
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    light, dark = (visit(brain.report(), color_scheme=scheme) for scheme in ("light", "dark"))
    assert (is_dark(light), is_dark(dark)) == (False, True)
    for page in (light, dark):
        page.click("#theme")
    assert (is_dark(light), is_dark(dark)) == (True, False)


def test_it_reads_without_scripts(visit, html):
    page = visit(html, java_script_enabled=False)

    assert page.locator("#entries .routine").first.is_visible()
    assert page.locator("#mistakes .bar").first.is_visible()
    assert not page.locator("#search").is_visible()

"""The report in real Chromium and Firefox. docs/report.md says how to run these."""

import re
import shutil

import pytest
from test_report import SECTIONS, TRAPPED, add_by_hand, days_of_failures, hostile, trap  # noqa: F401

pytestmark = pytest.mark.live
webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys

CHROMIUM = (
    "--headless --no-sandbox --disable-gpu --disable-quic --disable-background-networking "
    "--disable-component-update --blink-settings=preferredColorScheme=0"
)


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH.")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    """A browser on a system that prefers the dark theme."""
    if request.param == "chromium":
        start, options, service = webdriver.Chrome, webdriver.ChromeOptions(), webdriver.ChromeService
        options.binary_location, driver = program("chromium", "chromium-browser"), program("chromedriver")
        options.arguments.extend(CHROMIUM.split())
    else:
        start, options, service = webdriver.Firefox, webdriver.FirefoxOptions(), webdriver.FirefoxService
        options.binary_location, driver = program("firefox-esr", "firefox"), program("geckodriver")
        options.add_argument("--headless")
        options.set_preference("layout.css.prefers-color-scheme.content-override", 0)
    options.enable_bidi = True
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
    with start(options, service(driver, env=environment)) as browser:
        browser.errors = []
        browser.script.add_javascript_error_handler(lambda error: browser.errors.append(error.text))
        yield browser


class Tab:
    def __init__(self, browser):
        self.browser, self.run = browser, browser.execute_script

    def one(self, selector, holding=""):
        found = self.browser.find_elements("css selector", selector)
        return next(each for each in found if holding in each.get_property("textContent"))

    def texts(self, selector):
        """The text of each match that is displayed."""
        script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        return self.run(script + ".map(e => e.innerText)", selector)

    def click(self, selector, holding=""):
        element = self.one(selector, holding)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        self.settle()
        element.click()
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()
        self.settle()

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def is_in_view(self, element):
        """Whether its top left corner is on the screen, and under nothing else."""
        script = """const box = arguments[0].getBoundingClientRect();
            return arguments[0].contains(document.elementFromPoint(box.left + 4, box.top + 4))"""
        return self.run(script, element)

    @property
    def focus(self):
        """The id of what has the focus, which must be in view."""
        element = self.browser.switch_to.active_element
        assert self.is_in_view(element)
        return element.get_property("id")


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. A dialog fails the next step, and an error in a script fails the test."""
    file = tmp_path / "report.html"

    def visit(html, width=1200, at=""):
        file.write_text(html, encoding="utf-8")
        browser.get("about:blank")
        size = {"width": width, "height": 800}
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)
        browser.get(file.as_uri() + at)
        (tab := Tab(browser)).settle()
        return tab

    browser.errors.clear()
    yield visit
    browser.execute_script("localStorage.clear()")
    assert [each for each in browser.errors if "Content-Security-Policy" not in each] == []


@pytest.fixture
def html(request):
    return request.getfixturevalue("hostile").report()


@pytest.fixture
def imported(brain, clock):
    """The page of a history that was imported long after it happened, and the id of its lesson."""
    clock.advance(days=20)
    brain.observe(days_of_failures(0, 1, 5))
    brain.tick()
    written = {f"written-{n}": {"summary": f"Lesson {n}."} for n in range(10, 30)}
    add_by_hand(brain.path / "weights/lessons.json", "lessons", written)
    return brain.report(), brain.lessons.list()[0].id


@pytest.mark.parametrize("with_policy", [True, False])
def test_hostile_text_is_shown_and_does_nothing(visit, html, with_policy):
    tab = visit(html if with_policy else html.replace("Content-Security-Policy", "Nothing"))
    tab.click("#routine")
    tab.run("for (const fold of document.querySelectorAll('details')) fold.open = true")

    for part, fields in TRAPPED.items():
        [shown] = tab.texts(f"#{part}")
        assert [field for field in fields if trap(field) not in shown] == [], part
    tab.click("circle.firing")
    assert trap("") in tab.one("#tip").text
    tab.click("#costs a")
    assert tab.focus == f"item-{trap('lesson')}"
    tab.click("#lessons a.id", trap("lesson"))
    assert tab.one("#search").get_property("value") == trap("lesson")
    assert tab.browser.title.startswith("<img src=x onerror=alert(3)>")
    loaded = "[document.images, document.scripts, performance.getEntriesByType('resource')]"
    assert tab.run(f"return {loaded}.map(each => each.length)") == [0, 1, 0]


@pytest.mark.parametrize(("with_policy", "title"), [(True, "safe"), (False, "ran")])
def test_the_policy_would_stop_a_script_that_got_through(visit, html, with_policy, title):
    html = html.replace("<title>", "<title>safe</title><script>document.title = 'ran'</script><title>", 1)

    tab = visit(html if with_policy else html.replace("Content-Security-Policy", "Nothing"))
    assert tab.browser.title == title


def test_it_opens_on_what_recurs_and_a_lesson_opens_on_its_failures_and_commands(visit, imported):
    html, id = imported
    tab = visit(html)

    assert "never told" in tab.one("header").text
    assert tab.is_in_view(tab.one("#costs li"))
    assert tab.texts("#lessons blockquote") == []
    tab.click("#lessons summary")
    assert tab.texts("#lessons blockquote code") == ["python manage.py check"] * 3
    assert f"brain lessons dismiss {id}" in tab.texts("#lessons .commands code")
    assert "`" not in tab.one("#lessons").text
    assert "python" in tab.texts("#lessons li > div code")


def test_a_story_has_its_failures_on_their_days_and_leads_back(visit, imported):
    html, id = imported
    tab = visit(html)

    tab.click("#lessons a.id", id)
    assert tab.focus == "log"
    assert [each[:10] for each in tab.texts(".failure time")] == ["2026-03-07", "2026-03-03", "2026-03-02"]
    assert all(id in row and "2026-03-22" not in row for row in tab.texts("#entries li"))
    tab.browser.back()
    tab.settle()
    assert tab.focus == f"item-{id}"
    tab = visit(html, at=f"#log/{id}")
    assert len(tab.texts(".failure")) == 3
    tab.click("#entries .failure a")
    assert tab.focus == f"item-{id}"


def test_a_link_or_the_keyboard_brings_an_item_into_view_with_the_focus(visit, imported):
    html, id = imported

    assert visit(html, at="#item-written-25").focus == "item-written-25"  # It is behind a fold.
    tab = visit(html, at="#100%")
    tab.press(Keys.TAB, Keys.ENTER)
    assert tab.focus == "costs"
    tab.press(Keys.TAB, Keys.ENTER)
    assert tab.focus == f"item-{id}"
    tab.press(Keys.TAB, Keys.ENTER)
    assert (tab.focus, tab.one("#search").get_property("value")) == ("log", id)


@pytest.mark.parametrize("width", [320, 768, 1200])
def test_nothing_sticks_out_and_every_section_is_within_reach(visit, html, width):
    tab = visit(html, width)
    tab.run("for (const fold of document.querySelectorAll('details')) fold.open = true")
    boxes = "[...document.querySelectorAll('html, .card, .cards > li, #entries')]"

    assert tab.run(f"return {boxes}.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)") == []
    for section in SECTIONS:
        if tab.texts("#up"):
            tab.one("#up").click()
        link = tab.one(f"nav [href='#{section}']")
        assert tab.is_in_view(link)
        link.click()
        tab.settle()
        assert tab.focus == section


def test_the_log_is_searched_by_every_word_in_any_case(visit, brain):
    brain.record("habit:read-first", True, "Read the Cart module")
    brain.record("habit:read-first", False, "Skipped the tests")
    brain.record("skill:triage", True, "Found the cart's bug")
    tab = visit(brain.report())

    assert tab.texts("#entries b") == ["neurogenesis", "failed", "neurogenesis"]
    tab.click("#routine")
    tab.one("#search").send_keys("CART habit:")
    assert ["Read the Cart module" in text for text in tab.texts("#entries li")] == [True]


def test_a_finger_brings_up_a_tooltip(visit, html):
    tab = visit(html, 360, at="#mistakes")
    finger = webdriver.common.actions.pointer_input.PointerInput("touch", "finger")
    touch = webdriver.common.actions.action_builder.ActionBuilder(tab.browser, mouse=finger)
    touch.pointer_action.move_to(tab.one("#mistakes .band:last-of-type")).pointer_down().pointer_up()
    touch.perform()

    tip = tab.one("#tip")
    assert tip.text == "2 Mar 2026\nFirst time: 1"
    assert 0 <= tip.rect["x"] < tip.rect["x"] + tip.rect["width"] <= 360


def test_it_follows_the_system_theme_until_one_is_chosen_which_stays(visit, brain):
    def is_dark():
        return int(re.findall(r"\d+", tab.one("body").value_of_css_property("background-color"))[0]) < 128

    tab = visit(brain.report())
    assert is_dark()
    for dark in (False, True):
        tab.click("#theme")
        assert is_dark() == dark
        tab.browser.refresh()
        assert is_dark() == dark


def test_it_reads_without_scripts(visit, html):
    tab = visit(html[: html.rindex("<script>")])

    assert tab.texts("#entries .routine")
    assert tab.one("#mistakes .bar").is_displayed()
    assert tab.texts("#search") == []

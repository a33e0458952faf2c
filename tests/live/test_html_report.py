# SPDX-License-Identifier: GPL-3.0-or-later
"""report.html in a real browser."""

import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from plugins.plugin_utils._report.write import write_all
from tests.support.browser import chromium
from tests.support.reports import CONTROLS, MARKUP, OLD_PAUSE, finding, large_report, node, report, report_saying

# The colours of each piece of text, and of all that lies behind it.
COLOURS = """
const layers = (e) => e ? [...layers(e.parentElement), getComputedStyle(e).backgroundColor] : [];
const hasText = (element) => [...element.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
return [...document.body.querySelectorAll("*")].filter((element) => element.checkVisibility() && hasText(element))
  .map((element) => [element.textContent.slice(0, 30), getComputedStyle(element).color, layers(element)]);
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pages")
    write_all(directory / "large", large_report())
    write_all(directory / "markup", report_saying(MARKUP + CONTROLS))
    return directory


@pytest.fixture
def node_upgrade(browser, pages):
    def go(name, scheme="light", width=1300, script=True):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not script})
        browser.get("about:blank")
        browser.get((pages / name / "report.html").as_uri())
        return browser

    yield go
    # Script errors land here, and so does whatever the content security policy stopped.
    assert browser.get_log("browser") == []


def shown(page, selector):
    script = (
        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText)"
    )
    return [text.strip() for text in page.execute_script(script, selector)]


def press(page, *keys):
    ActionChains(page).send_keys(*keys).perform()


def test_the_odd_nodes_of_a_thousand_lead_the_grid_and_are_marked(node_upgrade):
    page = node_upgrade("large")
    assert shown(page, "h1") == ["Blocked for Kubernetes 1.34.3"]
    assert shown(page, "tbody th")[:3] == ["worker-950", "worker-777", "worker-001"]
    assert shown(page, "td mark") == ["1.35.0", OLD_PAUSE]
    assert len(shown(page, "tbody th")) == 10
    page.find_element(By.CLASS_NAME, "more").send_keys(Keys.ENTER)
    assert len(shown(page, "tbody th")) == 1000


def test_the_filter_works_from_the_keyboard(node_upgrade):
    page = node_upgrade("large")
    press(page, "/", "Worker-432")
    assert shown(page, "tbody th") == ["worker-432"]
    assert shown(page, ".finding strong") == ["the kubelet package is not held"]
    assert shown(page, "#matches") == ["1 node, 1 finding"]
    press(page, "x")
    assert shown(page, ".empty") == ["No nodes to show.", "No findings to show."]
    press(page, Keys.ESCAPE, Keys.TAB, Keys.TAB, Keys.SPACE)
    assert shown(page, "tbody th") == ["worker-950", "worker-777"]
    page.find_element(By.ID, "level").send_keys("Blockers")
    assert shown(page, "#matches") == ["1 node, 1 finding"]
    assert shown(page, "tbody th") == ["worker-950"]


def test_a_nodes_link_leads_to_its_finding_though_the_filter_hid_it(node_upgrade):
    page = node_upgrade("large")
    press(page, "/", "pause:3.8")
    page.find_element(By.LINK_TEXT, "package-unheld").send_keys(Keys.ENTER)
    assert shown(page, ":target dd.lines") == ["Hold it."]


def test_without_its_script_the_page_shows_everything(node_upgrade):
    page = node_upgrade("large", script=False)
    assert not page.find_element(By.ID, "filter").is_displayed()
    assert page.find_element(By.CSS_SELECTOR, "tbody tr:nth-child(1000)").is_displayed()


def test_markup_stays_text_and_nothing_is_loaded(node_upgrade):
    page = node_upgrade("markup")
    for selector in ("tbody th", "td mark", "h3", ".finding strong", ".found", ".note", "#patch pre", "#images pre"):
        assert shown(page, selector)[0].startswith(MARKUP + r"\x1b[2J\x00")
    assert page.find_element(By.CSS_SELECTOR, ".map i").get_attribute("title").startswith(MARKUP)
    assert page.find_elements(By.CSS_SELECTOR, "img, [src], [onerror]") == []
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_backticks_set_code_off_and_open_no_way_for_markup(node_upgrade, pages):
    write_all(pages / "code", report_saying(f"Run `{MARKUP}` now"))
    assert shown(node_upgrade("code"), "dd.lines code") == [MARKUP]


def test_the_policy_stops_a_script_that_is_not_the_pages_own(node_upgrade):
    page = node_upgrade("markup")
    page.execute_script("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))")
    assert page.execute_script("return window.ran") is None
    assert "Content Security Policy" in page.get_log("browser")[0]["message"]


@pytest.mark.parametrize("name", ["large", "markup"])
def test_on_a_phone_no_value_is_out_of_sight(node_upgrade, name):
    page = node_upgrade(name, width=390)
    edges = "return [document.body, ...document.querySelectorAll('mark')].map(e => e.getBoundingClientRect().right)"
    assert max(page.execute_script(edges)) <= 390
    assert page.execute_script("return document.documentElement.scrollWidth") <= 390


def channels(colour):
    numbers = [float(number) for number in re.findall(r"[\d.]+", colour)]
    scale = 1 if colour.startswith("color(") else 255
    return [number / scale for number in numbers[:3]], (numbers[3:] or [1])[0]


def luminance(layers):
    mixed = [1, 1, 1]
    for rgb, alpha in map(channels, layers):
        mixed = [top * alpha + below * (1 - alpha) for top, below in zip(rgb, mixed, strict=True)]
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in mixed)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["large", "markup"])
def test_all_text_has_the_contrast_of_wcag_aa(node_upgrade, name, scheme):
    texts = node_upgrade(name, scheme).execute_script(COLOURS)
    assert len(texts) > 50
    for text, colour, layers in texts:
        ink, paper = luminance([colour]) + 0.05, luminance(layers) + 0.05
        assert (ink / paper if scheme == "dark" else paper / ink) >= 4.5, text


@pytest.mark.parametrize("width", [390, 1100, 1280])
def test_no_tag_breaks_across_lines(node_upgrade, pages, width):
    image = "registry.mirror.example.com:5000/kubernetes/pause:3.10.1"
    found = finding(["cp-1"], summary=f"containerd starts pods with {image}", found=image)
    write_all(pages / "tags", report(found, nodes={"cp-1": node("cp-1", pause=image)}))
    lines = """
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), counts = [];
    while (walker.nextNode()) {
      const text = walker.currentNode, start = text.data.indexOf("3.10.1"), range = new Range();
      if (start < 0) continue;
      range.setStart(text, start);
      range.setEnd(text, start + 6);
      counts.push(range.getClientRects().length);
    }
    return counts;
    """
    assert set(node_upgrade("tags", width=width).execute_script(lines)) == {1}

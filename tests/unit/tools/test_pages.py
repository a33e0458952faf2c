"""The hand-written pages agree with the product and with each other."""

import re

from tests.support import samples
from tests.support.samples import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", *sorted((PROJECT / "docs").glob("*.md"))]


def test_the_sample_output_is_todays(tmp_path):
    texts = samples.samples(tmp_path)
    verdicts = [texts[name].split()[0] for name in ("blocked", "ready", "upgraded")]
    assert verdicts == ["BLOCKED", "READY", "READY"]
    assert texts["blocked"].count("  run: ") == 2
    for page in samples.PAGES:
        assert page.read_text() == samples.filled(page, texts), "run `make docs`"
    assert all(any(text in page.read_text() for page in samples.PAGES) for text in texts.values())


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(PROJECT)})" not in readme] == []


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], page.name


def test_the_map_names_every_package():
    tree = (PROJECT / "docs/architecture.md").read_text().split("```")[1]
    packages = {path.stem for path in PROJECT.glob("plugins/*_utils/_[a-z]*")}
    assert packages - set(re.findall(r"\w+", tree)) == set()

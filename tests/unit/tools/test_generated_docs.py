# SPDX-License-Identifier: GPL-3.0-or-later
"""The reference pages stay in step with the checks."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._checks._registry import all_checks
from tools import generate_docs


def page_of(docstring):
    def function(host):
        yield from ()

    function.__doc__ = docstring
    return generate_docs.check_page(replace(all_checks()["drain-blocked"], id="a-check", function=function))


def test_the_pages_are_up_to_date():
    names = [str(path.relative_to(generate_docs.ROOT)) for path in generate_docs.stale()]
    assert not names, f"run `make docs`: {', '.join(names)}"


def test_an_edited_page_and_one_without_a_check_are_stale(tmp_path):
    directory = tmp_path / "docs" / "checks"
    directory.mkdir(parents=True)
    for path, text in generate_docs.pages(tmp_path).items():
        path.write_text(text)
    (directory / "node-unreachable.md").write_text("edited")
    (directory / "gone.md").touch()
    assert {path.name for path in generate_docs.stale(tmp_path)} == {"node-unreachable.md", "gone.md"}


def test_a_page_says_what_why_how_to_fix_and_how_to_waive():
    page = page_of("What.\n\nWhy <x> and `<y>`.\n\nFix: do it.\n\nTwice.\n\nQuiet: kubeadm does it.")
    assert page.split("\n\n")[3:13] == [
        *("## What it finds", "What.", "## Why it matters", r"Why \<x> and `<y>`."),
        *("## How to fix it", "Do it.", "Twice.", "## When it stays quiet", "kubeadm does it.", "## How to waive it"),
    ]
    assert "- check: a-check" in page


def test_a_check_that_names_no_fix_is_refused():
    with pytest.raises(ValueError, match=r"a-check needs .* Fix:"):
        page_of("What.\n\nWhy.")

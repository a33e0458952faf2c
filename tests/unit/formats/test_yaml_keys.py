# SPDX-License-Identifier: GPL-3.0-or-later
"""An edit of a YAML key leaves every other byte."""

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._formats.yaml.yaml_keys import with_text, without_key
from plugins.plugin_utils._formats.yaml.yamlfile import load, load_all


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeffk: 'old' # note\r\n", "\ufeffk: 'a:b' # note\r\n"),
        ("k: old\n", "k: a:b\n"),
        ("k:\nx: 1\n", "k: a:b\nx: 1\n"),
        ("# note\nx: 1\n", '# note\nk: "a:b"\nx: 1\n'),
        ('{"x": 1}', '{"k": "a:b", "x": 1}'),
        ("", 'k: "a:b"\n'),
    ],
)
def test_set(before, after):
    assert with_text(load(before, "f"), "k", "a:b").decode() == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("g:\r\n  A: true # why\r\n  B: true\r\n", "g:\r\n  B: true\r\n"),
        ("x: 1\ng:\n  A: true\nz: 1\n", "x: 1\nz: 1\n"),
        ("g: {A: true, B: true}\n", "g: {B: true}\n"),
        ('{"g": {"B": true,\n "A": true}}', '{"g": {"B": true}}'),
        ("g: {A: true}\n", "g: {}\n"),
        ("g: {B: true}\n", "g: {B: true}\n"),
    ],
)
def test_remove(before, after):
    assert without_key(load(before, "f"), "g", "A").decode() == after


def test_a_key_that_another_shares_is_refused():
    with pytest.raises(CannotRepair):
        without_key(load("x: &both {A: true, B: true}\ng: *both\n", "f"), "g", "A")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("dns:\r\n  tag: a\r\n", "dns:\r\n  repo: r.example\r\n  tag: a\r\n"),
        ("dns: &d\n  tag: a\n", "dns: &d\n  repo: r.example\n  tag: a\n"),
        ("dns: {}\n", 'dns: {"repo": "r.example"}\n'),
        ("dns:\n  repo: 'old' # why\n", "dns:\n  repo: 'r.example' # why\n"),
    ],
)
def test_a_nested_key_is_set_in_a_later_document(before, after):
    document = load_all(f"a: 1\n---\n{before}", "f")[1]
    assert with_text(document, ("dns", "repo"), "r.example", quote_new=False).decode() == f"a: 1\n---\n{after}"

# SPDX-License-Identifier: GPL-3.0-or-later
"""YAML is read by Go's rules, with places, within limits."""

import pytest
import yaml

from plugins.plugin_utils._formats.yaml import yamlfile
from plugins.plugin_utils._model.base import Setting, Source


@pytest.fixture(autouse=True, params=["CSafeLoader", "SafeLoader"])
def _both_parsers(request, monkeypatch):
    monkeypatch.setattr(yamlfile, "SafeLoader", getattr(yaml, request.param, yaml.SafeLoader))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("y", True),
        ("Off", False),
        ("'no'", "no"),
        ("!!str 1", "1"),
        ("1e3", 1000.0),
        ("0644", 420),
        ("0x1_0", 16),
        ("12:30", "12:30"),
        ("2024-01-02", "2024-01-02"),
        ("1.2.3", "1.2.3"),
        ("~", None),
        ("{1: a, on: b}", {"1": "a", "true": "b"}),
        ("{a: 1, a: 2}", {"a": 2}),
        ("[&x {a: 1}, {<<: *x, b: 2}]", [{"a": 1}, {"a": 1, "b": 2}]),
    ],
)
def test_types(text, value):
    assert yamlfile.load(f"key: {text}\n", "f").value == {"key": value}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_places_survive_encodings_and_crlf(encoding):
    data = "# é€😀\r\na:\r\n  tag: 3.10\r\n  list:\r\n  - x\r\n  - 'y'\r\n".encode(encoding)
    document = yamlfile.load(data, "f")
    item = document.item("a", "list", 1)
    assert document.setting("a", "tag") == Setting("3.10", Source("f", 3))
    assert document.source("a", "list", 1) == Source("f", 6)
    assert document.text[item.start : item.end] == "'y'"
    assert document.encode(document.text) == data


def test_only_the_first_document_is_loaded():
    assert yamlfile.load("a: 1\n---\n[", "f").value == {"a": 1}
    assert [each.value for each in yamlfile.load_all("---\n---\na: 1\n---\nb: 2\n", "f")] == [{"a": 1}, {"b": 2}]


@pytest.mark.parametrize("data", [b"a: 1\nb: hunter2: c\n", b"a: 1\nb: hunter2\xff\n", b"a: 1\nb: *hunter2\n"])
def test_an_error_names_the_line_and_quotes_nothing(data):
    with pytest.raises(yamlfile.YamlError) as caught:
        yamlfile.load(data, "f")
    assert caught.value.problem.source == Source("f", 2)
    assert caught.value.problem.certain
    assert "hunter2" not in str(caught.value)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
CHAIN = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))


@pytest.mark.parametrize("text", ["[" * 100_000, BOMB, CHAIN], ids=["deep", "bomb", "deep-by-alias"])
def test_past_the_limits_is_unknown(text):
    with pytest.raises(yamlfile.YamlError) as caught:
        yamlfile.load(text, "f")
    assert not caught.value.problem.certain

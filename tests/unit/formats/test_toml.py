# SPDX-License-Identifier: GPL-3.0-or-later
"""Reading TOML with places, and editing one value of it."""

import random

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._formats.toml import toml
from plugins.plugin_utils._formats.toml import toml_edit as editing
from plugins.plugin_utils._formats.toml.toml_places import loads
from tests.support.runtime_configs import containerd_files, written
from tests.support.runtimes import in_memory

AWKWARD = """\
# [a] b = 1
text = \"\"\"
[not.a.table]
key = "no" \\\"\"\" \"\"\"\"
date = 1979-05-27 07:32:00.5Z  # a = 1
list = [
  1.5, # ]
  { x = "}" }, [ ],
]
[[many]]
[ a . 'b.c' . "\\u0064" ]
e.f = { g = '#', h.i = -1e3 }
"""


def document(text, lenient=True):
    return toml.read(in_memory({"/f": text}).get("/f"), lenient)


def problem(text, lenient=False):
    with pytest.raises(toml.Unloadable) as raised:
        document(text, lenient)
    return raised.value.problem


def test_lines():
    lines = {keys: leaf.source.line for keys, leaf in toml.leaves(document(AWKWARD).table)}
    deep = ("a", "b.c", "d", "e", "f")
    assert lines == {("text",): 2, ("date",): 5, ("list",): 6, ("many",): 10, (*deep, "g"): 12, (*deep, "h", "i"): 12}


@pytest.mark.parametrize("seed", range(30))
def test_each_place_holds_its_value(seed):
    for text in containerd_files(seed, 3).values():
        read = document(text)
        for keys, leaf in toml.leaves(read.table):
            assert loads(f"x = {text[read.places[keys].value_start : read.places[keys].end]}")["x"] == leaf.value


@pytest.mark.parametrize("seed", range(60))
def test_a_new_key_is_one_insertion_in_any_layout(seed):
    rng = random.Random(seed)
    text = written(rng, {"a": {"b.c": {"d": {"e": 1}, "f": {}, "g": 2}}})
    keys = (*("a", "b.c", "d", "x")[: rng.randrange(5)], "new")
    after = editing.with_value(document(text), keys, "v").text
    assert toml.leaf_at(document(after).table, *keys).value == "v"
    size = len(after) - len(text)
    assert any(after[:at] + after[at + size :] == text for at in range(len(text) + 1))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[a]\r\n\tb='old'  # why\r\n", "[a]\r\n\tb='new'  # why\r\n"),
        ('a = { c = 1, b = """old""" }', 'a = { c = 1, b = """new""" }'),
        ("[a] # why\r\n    c = 'x'\r\n", "[a] # why\r\n    b = 'new'\r\n    c = 'x'\r\n"),
        ("[a]", '[a]\n  b = "new"'),
        ("a = {}\n", 'a = { b = "new" }\n'),
        ("\ufeffa.c = 1\n", '\ufeffa.b = "new"\na.c = 1\n'),
        ("[a.c]\nd = 1", '[a.c]\nd = 1\n\n[a]\n  b = "new"\n'),
        ("a = {\n  b = 'old', # why\n}\n", "a = {\n  b = 'new', # why\n}\n"),
        (b"# caf\xe9\na.b = 'old'", b"# caf\xe9\na.b = 'new'"),
    ],
)
def test_edit_keeps_all_other_bytes(before, after):
    expected = after if isinstance(after, bytes) else after.encode()
    assert editing.content(editing.with_value(document(before), ("a", "b"), "new")) == expected


@pytest.mark.parametrize("text", ["a = 1", "[[a]]", "[a.b]\nc = 1"])
def test_edit_refuses_where_the_key_cannot_stand(text):
    with pytest.raises(CannotRepair):
        editing.with_value(document(text), ("a", "b"), "new")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('a = ["cri"] # why', "a = [] # why"),
        ('a = ["cri", "x"]', 'a = ["x"]'),
        ('a = ["x", "cri"]', 'a = ["x"]'),
        ("a = ['cri','x','cri',]", "a = ['x',]"),
        ('a = [\r\n  "cri",\r\n  "x",\r\n]', 'a = [\r\n  "x",\r\n]'),
        ('a = [\n  "x",\n  "cri", # why, ]\n]', 'a = [\n  "x",\n  # why, ]\n]'),
        ('a = [\n  "x",\n  "cri"\n]', 'a = [\n  "x",\n]'),
    ],
)
def test_removing_an_element(before, after):
    assert editing.without_elements(document(before), "a", ["cri"]).text == after


@pytest.mark.parametrize(
    ("text", "message", "line"),
    [
        ("\ufeffa = 1", "begins with a byte order mark", 1),
        (b"a = 1\n# \xe9", "holds a control character, or is not UTF-8", 2),
        ("# a\rb = 1\r", "holds a control character, or is not UTF-8", 1),
        ("[hunter2]\n\n[hunter2]\n", "defines a table or key twice", 3),
        ("a = 1\nb = hunter2\n", "is not valid TOML", 2),
        ('a = 1\nb = "hunter2', "is not valid TOML", 2),
        ("a = {\nb = 1 }", "has an inline table of several lines", 1),
    ],
)
def test_errors_name_the_line_and_quote_nothing(text, message, line):
    found = problem(text)
    assert (found.message, found.source.line, found.certain) == (f"/f {message}", line, True)


@pytest.mark.parametrize(
    "text",
    ["a = " + "[" * 100_000, "a = " + '["]",\n' * 999, "a." * 100_000 + "a = 1", "a = " + "{a=" * 99, "#" * 600_000],
    ids=["arrays", "arrays-over-lines", "long-key", "tables", "size"],
)
def test_input_past_a_limit_is_not_judged(text):
    assert not problem(text, lenient=True).certain


@pytest.mark.parametrize("text", ['"' * 200_001, "'''a" * 50_001, '"\\' * 100_000, "a = " + "9" * 100_000], ids=len)
def test_junk_is_refused(text):
    assert problem("{" * 20 + "." * 40 + "\n" + text, lenient=True)


def test_a_quirk_that_depends_on_the_build_is_not_judged():
    with pytest.raises(toml.Unloadable, match="only some builds") as raised:
        toml.Reader({"last_comma": None}).read(in_memory({"/f": "a = { b = 1, }"}).get("/f"))
    assert not raised.value.problem.certain


def test_the_files_of_one_program_are_limited_together():
    entry, reader = in_memory({"/f": "#" * 400_000}).get("/f"), toml.Reader({})
    reader.read(entry)
    reader.read(entry)
    with pytest.raises(toml.Unloadable, match="1024 KiB in all"):
        reader.read(entry)

"""The table of release facts, and the function that asks it."""

from pathlib import Path

import pytest

from plugins.module_utils._host import _presence
from plugins.plugin_utils._base.version import known, parse
from plugins.plugin_utils._data import facts
from plugins.plugin_utils._data.load import load
from tools.add_release import BY_HAND, DATA, facts_to_confirm


@pytest.mark.parametrize(
    ("program", "fact", "yes", "no"),
    [
        ("containerd", "pins_pause_image", "1.6.22 1.7.3 1.8.0 2.0.0", "1.5.30 1.6.21 1.7.2 unknown"),
        ("kubelet", "config_dir_is_alpha", "1.28.0-rc.1 1.29.15", "1.27.16 1.30.0-alpha.1 1.30.0"),
        ("kubeadm", "pause_name_has_architecture", "1.9.0 1.10.13", "1.11.0 unknown"),
    ],
)
def test_a_fact_holds_for_its_releases(program, fact, yes, no):
    assert [each for each in f"{yes} {no}".split() if facts.holds(program, fact, parse(each))] == yes.split()


def test_a_minor_version_counts_as_its_first_patch():
    assert [facts.holds("kubelet", "lacks_dockershim", (1, minor)) for minor in (23, 24)] == [False, True]


def test_a_misspelt_fact_fails_even_for_an_unknown_version():
    with pytest.raises(KeyError):
        facts.holds("kubelet", "lacks_dockershin", None)


def test_every_fact_is_used():
    code = "".join(path.read_text() for path in Path(facts.__file__).parents[1].rglob("*.py"))
    names = [name for program, table in load("release-facts").items() if program != "about" for name in table]
    # kubeadm's preflight has one fact for each program that the node looks for.
    code += "".join(f'"needs_{program}"' for program in _presence._PROGRAMS)
    assert [name for name in names if f'"{name}"' not in code] == []


def test_add_release_names_what_to_confirm_by_hand():
    assert [line.split()[1] for line in facts_to_confirm(known("1.36.2"))] == ["needs_socket_annotation"]
    page = (DATA.parents[3] / "docs" / "releases.md").read_text()
    assert [name for name in BY_HAND if f"`{name}`" not in page or not (DATA / name).exists()] == []

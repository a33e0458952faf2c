"""The model's field names and defaults are the format of a saved report, which later releases must open."""

import json

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._checks import _registry
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.node import Node
from plugins.plugin_utils._model.options import Options
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._report import saved
from plugins.plugin_utils._report.document import build_report
from tests.support.stored import RELEASES, fields_of

TODAY = fields_of(Node, Options)


@pytest.fixture(params=RELEASES)
def release(request):
    return RELEASES[request.param]


@pytest.fixture
def stored(release):
    return json.loads((release / "fields.json").read_text())


def test_every_stored_field_keeps_its_name_and_default(stored):
    assert {name: TODAY.get(name, ["gone"])[0] for name in stored} == {name: stored[name][0] for name in stored}


def test_every_stored_field_takes_what_it_took(stored):
    assert [name for name in stored if not set(stored[name][1:]) <= set(TODAY.get(name, [])[1:])] == []


def test_a_field_that_an_old_report_lacks_is_not_collected(stored):
    classes = {name.partition(".")[0] for name in stored}
    added = (name for name in TODAY if name not in stored and name.partition(".")[0] in classes)
    assert [name for name in added if TODAY[name][0] != "None"] == []


def lost(old, new, where):
    """What `old` holds and `new` does not. A later release may add keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [line for key in old for line in lost(old[key], new.get(key), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [line for at, pair in enumerate(zip(old, new, strict=True)) for line in lost(*pair, f"{where}[{at}]")]
    return [] if old == new else [f"{where} was {old!r}, and is {new!r}"]


def places(report):
    return {(f["check"], host, f["waived"], str(f["source"])) for f in report["findings"] for host in f["hosts"]}


def test_a_stored_report_is_judged_again_with_nothing_lost(release):
    old = json.loads((release / "report.json").read_text())
    members = saved.load([str(release / "report.json")]).nodes.values()
    new = build_report(judge(build_fleet(members, max(node.read_at for node, _ in members))))
    assert new["verdict"] == old["verdict"] == "blocked"
    assert places(old) - places(new) == set()
    assert lost(old["nodes"], new["nodes"], "nodes") == []
    assert lost(old["clusters"], new["clusters"], "clusters") == []


@pytest.mark.parametrize("field", ["duplicates", "ignore"])
def test_a_saved_fact_under_an_unknown_name_is_refused(tmp_path, field):
    text = (RELEASES["0.1.1"] / "report.json").read_text()
    (tmp_path / "report.json").write_text(text.replace(f'"{field}"', '"renamed"'))
    with pytest.raises(BadInput, match=r"report\.json.*\.renamed "):
        saved.load([str(tmp_path)])


def test_a_check_id_cannot_be_taken_twice(monkeypatch):
    monkeypatch.setattr(_registry, "_CHECKS", dict(_registry.all_checks()))
    with pytest.raises(ValueError, match="node-name-mismatch"):
        _registry.check("node-name-mismatch", severities=("warning",))(lambda host: ())

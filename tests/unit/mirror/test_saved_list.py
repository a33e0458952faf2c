"""Lists that were edited, and where a list's images go."""

import json

import pytest

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._mirror import saved_list
from plugins.plugin_utils._mirror.transfer import Places, plan
from tests.support.images import Live

ENTRY = {"source": "origin.example/cni/node:1", "destination": "own.example/k8s/node:1"}


def listing(*images):
    return json.dumps({"format": 1, "images": images})


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("own.example/k8s/pause:3.10\n", "is not JSON"),
        ('{"schema_version": 1}', "has no format number"),
        ('{"format": 2}', "has the format 2"),
        ('{"format": 1, "images": {}}', "has no list under images"),
        (listing(ENTRY, "pause"), "no mapping as its image 2"),
        (listing({"source": ENTRY["source"]}), "no valid destination in its image 1"),
        (listing({**ENTRY, "source": "origin.example/node"}), "no valid source"),
        (listing({**ENTRY, "destination": "docker://own.example/node:1"}), "no valid destination"),
        (listing({**ENTRY, "path": "../node:1"}), "no valid path"),
        (listing({**ENTRY, "repository": 1}), "no valid repository"),
    ],
)
def test_a_bad_list_is_named_with_its_fault(tmp_path, text, error):
    (tmp_path / "mirror.json").write_text(text)
    with pytest.raises(BadInput, match=f"mirror.json .*{error}"):
        saved_list.load(tmp_path)


def destinations(document, **places):
    transfers, left_out = plan(saved_list.images_of(document), Places(**places))
    return [str(each.destination) for each in transfers], left_out


def test_an_entry_by_hand_needs_only_its_two_names(tmp_path):
    (tmp_path / "list").write_text(listing(ENTRY))
    document = saved_list.load(tmp_path / "list")
    assert destinations(document) == (["own.example/k8s/node:1"], [])
    assert destinations(document, repository="new.example") == (["new.example/node:1"], [])


def test_two_sources_for_one_tag_are_refused():
    with pytest.raises(BadInput, match="two different sources"):
        destinations({"images": [ENTRY, {**ENTRY, "source": "origin.example/other:1"}]})


def test_a_list_for_upstream_fills_a_flat_repository_and_no_foreign_registry(tmp_path):
    document = Live(tmp_path, pause="vendor.example/pause:1", target_version="1.34.3").report()["mirror"]
    assert destinations(document)[0] == []
    names, left_out = destinations(document, repository="own.example/k8s")
    assert "own.example/k8s/coredns:v1.12.1" in names
    assert left_out == ["vendor.example/pause:1"]

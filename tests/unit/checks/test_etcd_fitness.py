"""`etcd-alarm`, `etcd-quota` and `etcd-version`, and that one fault of etcd is one finding."""

import time
from dataclasses import replace

import pytest

from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._model.base import Setting
from plugins.plugin_utils._model.etcd import Etcd, EtcdMember
from plugins.plugin_utils._model.kubespray import Kubespray
from plugins.plugin_utils._policy.fleet import build_fleet
from tests.support.clusters import MANIFESTS, live, member, reply
from tests.support.trees import control_plane

MIB = 1 << 20
HEALTHY = EtcdMember("a", "a", "healthy", own=True, version="3.5.21", alarms=[], size=MIB, in_use=MIB, quota=1000 * MIB)
CHECKS = ("etcd-alarm", "etcd-quota", "etcd-version", "cluster-unhealthy", "kubeadm-version")
EXTERNAL = {f"{MANIFESTS}/etcd.yaml": None}


def judgement(directory, files=None, target="1.33.5", kubespray=None, **changes):
    node, options = member(live(control_plane(directory, files=files), reply()), target_version=target)
    node = replace(node, etcd=Etcd([replace(HEALTHY, **changes)]), kubespray=kubespray)
    return judge(build_fleet([(node, options)], time.time()))


def found(*arguments, **changes):
    return [one for one in judgement(*arguments, **changes).findings if one.check.id in CHECKS]


def kinds(*arguments, **changes):
    return [(one.check.id, one.diagnostic.severity) for one in found(*arguments, **changes)]


def sized(size, in_use):
    return {"size": size * MIB, "in_use": in_use * MIB}


CASES = {
    "healthy": (sized(799, 799), []),
    "near": (sized(800, 800), [("etcd-quota", "warning")]),
    "free-pages-are-reused": (sized(999, 300), [("etcd-quota", "warning")]),
    "full": (sized(991, 991), [("etcd-quota", "blocker")]),
    "over": (sized(1000, 300), [("etcd-quota", "blocker")]),
    "no-quota": ({**sized(3000, 3000), "quota": -1}, []),
    "metrics-refused": ({"quota": None, "quota_error": "403"}, [("etcd-quota", "unknown")]),
    "nospace": ({**sized(1000, 999), "state": "unhealthy", "alarms": ["NOSPACE"]}, [("etcd-alarm", "blocker")]),
    "corrupt": ({"state": "unhealthy", "alarms": ["CORRUPT"]}, [("etcd-alarm", "blocker")]),
    "down": ({"state": "down", "alarms": None, "quota": None}, [("cluster-unhealthy", "blocker")]),
}


@pytest.mark.parametrize(("changes", "expected"), CASES.values(), ids=CASES)
def test_alarms_and_size(tmp_path, changes, expected):
    assert kinds(tmp_path, **changes) == expected


@pytest.mark.parametrize(
    ("sizes", "advice"), [((1000, 300), "Run `etcdctl defrag`"), ((1000, 999), "Raise"), ((300, 300), "The database")]
)
def test_the_advice_follows_from_what_defragmenting_gives_back(tmp_path, sizes, advice):
    [finding] = found(tmp_path, state="unhealthy", alarms=["NOSPACE"], **sized(*sizes))
    assert finding.diagnostic.remedy.startswith(advice)
    assert finding.diagnostic.found.endswith(f"of 1000 MiB; defragmenting would give back {sizes[0] - sizes[1]} MiB")


def test_an_old_report_has_not_collected_them(tmp_path):
    assert {"etcd-alarm", "etcd-quota"} <= {check for check, _ in judgement(tmp_path, alarms=None, quota=None).skipped}


def test_the_step_of_a_stacked_etcd(tmp_path):
    assert kinds(tmp_path / "a", target="1.34.3") == [("etcd-version", "info")]
    assert kinds(tmp_path / "b", {f"{MANIFESTS}/etcd.yaml": {"3.5.21-0": "3.5.32-0"}}, "1.34.3") == []
    no_version_in_the_tag = {f"{MANIFESTS}/etcd.yaml": {"3.5.21-0": "stable"}}
    assert kinds(tmp_path / "c", no_version_in_the_tag, "1.34.3", version="3.4.13") == [("kubeadm-version", "blocker")]


@pytest.mark.parametrize(("running", "expected"), [("3.5.16", []), ("3.4.13", [("etcd-version", "warning")])])
def test_an_external_etcd_that_is_far_behind(tmp_path, running, expected):
    assert kinds(tmp_path, EXTERNAL, "1.34.3", version=running) == expected


@pytest.mark.parametrize(
    ("wanted", "expected"), [("3.5.25", []), ("3.6.5", ["info"]), ("3.7.0", ["blocker"]), ("v3.4.13", ["blocker"])]
)
def test_the_step_that_kubespray_takes(tmp_path, wanted, expected):
    kubespray = Kubespray(etcd_version=Setting(wanted, None))
    assert kinds(tmp_path, EXTERNAL, kubespray=kubespray) == [("etcd-version", one) for one in expected]

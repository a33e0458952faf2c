# SPDX-License-Identifier: GPL-3.0-or-later
"""Packages on a real node with real apt."""

import json

import pytest

from plugins.plugin_utils._fixes.packages import HoldPackages, InstallVersion
from tests.support.live import wait_for
from tests.support.packages import LIST, NAMES, SLOW_PACKAGE, RealNode

SOURCE = "deb [trusted=yes] http://apt.lab/core:/stable:/v{}/deb/ /\n"
UP, DOWN = InstallVersion("1.34.3"), InstallVersion("1.32.3")
STATE = "find /etc/apt /var/lib/apt /var/cache/apt /var/lib/dpkg /var/tmp -type f -printf '%p %T@\\n' | sort"
HOOK = "/etc/apt/apt.conf.d/99test"


@pytest.fixture
def node(spare):
    real = RealNode(spare)
    with spare.preserved("worker1", "/etc/apt", "/etc/default/kubelet", "/var/lib/lockstep", "/var/cache/lockstep"):
        yield real
    if selections(real) != AS_FOUND:
        spare.attempt("worker1", "dpkg", "--configure", "--pending")
        spare.lab("install", "worker1", *(f"{name}=1.33.4" for name in NAMES))


def selections(node):
    return node.run("dpkg-query", "-Wf", r"${Version} ${Status}\n", *NAMES).splitlines()


def held_at(version):
    return [f"{version}-1.1 hold ok installed"] * 3


AS_FOUND = held_at("1.33.4")


def test_the_next_minor_is_asked_for_without_changing_the_node(node):
    node.put(HOOK, 'APT::Update::Post-Invoke {"touch /etc/apt/hook-ran";};\n')
    before = node.run(STATE)
    assert node.audit(target_version="1.34.3").verdicts("package-unavailable") == []
    (diagnostic,) = node.audit(target_version="1.34.9").verdicts("package-unavailable")
    assert (diagnostic.severity, diagnostic.found, str(diagnostic.source)) == ("blocker", "1.34.3", f"{LIST}:1")
    assert node.run(STATE) == before


@pytest.mark.parametrize(
    ("source", "severity", "words"),
    [
        ("[trusted=yes] http://me:hunter2@apt.lab/gone/v1.33/ /", "blocker", "404"),
        ("http://apt.lab/core:/stable:/v1.33/deb/ /", "blocker", "is not signed"),
        ("[trusted=yes] http://me:hunter2@apt.lab:81/v1.33/ /", "unknown", "Connection refused"),
    ],
    ids=["absent", "unsigned", "unreachable"],
)
def test_a_source_that_says_no_is_told_from_one_that_is_silent(node, source, severity, words):
    node.put(LIST, f"deb {source}\n")
    case = node.audit(target_version="1.34.3")
    (diagnostic,) = case.verdicts("package-unavailable")
    assert diagnostic.severity == severity
    assert words in diagnostic.summary
    assert "hunter2" not in repr((diagnostic, case.host.node))


def test_up_and_down_keep_the_holds_and_the_edited_conffile(node):
    node.put("/etc/default/kubelet", "KUBELET_EXTRA_ARGS=--max-pods=50\n")
    for fix, minor in ((UP, "1.34"), (DOWN, "1.32")):
        assert node.repair(fix, target_version=fix.version)["outcome"] == "repaired"
        assert node.programs() == [f"v{fix.version}"] * 2
        assert selections(node) == held_at(fix.version)
        assert node.read(LIST) == SOURCE.format(minor)
    assert node.read("/etc/default/kubelet") == "KUBELET_EXTRA_ARGS=--max-pods=50\n"
    assert node.request(DOWN, target_version="1.32.3") is None


def test_a_failed_install_is_undone_with_no_source(node):
    # dpkg has replaced the packages when this runs, and from then on the server is out of reach.
    cut = "iptables -I OUTPUT -d apt.lab -p tcp -j REJECT --reject-with tcp-reset"
    node.put(HOOK, f'DPkg::Post-Invoke {{"{cut}; false";}};\n')
    try:
        reply = node.repair(UP, target_version="1.34.3")
    finally:
        node.run(cut.replace("-I", "-D"))
    assert reply["outcome"] == "restored", reply
    assert "apt-get install failed" in reply["message"]
    assert (node.programs(), selections(node), node.read(LIST)) == (["v1.33.4"] * 2, AS_FOUND, SOURCE.format("1.33"))


def test_holding(node):
    node.run("apt-mark", "unhold", *NAMES)
    (diagnostic,) = node.audit().verdicts("package-unheld")
    assert node.repair(diagnostic.fix)["outcome"] == "repaired"
    assert selections(node) == AS_FOUND
    assert node.request(HoldPackages()) is None


PINS = [
    "Package: kubelet\nPin: version 1.33.4-*\nPin-Priority: 1001\n",
    "Package: kube*\nPin: version 1.33.4-1.1\nPin-Priority: 600\n",
    "# why\nExplanation: ours\npackage: kubeadm kubelet\npin: version 1.33.4*\npin-priority: 999\n",
    "Package: /^kube(let|adm)$/\nPin: version 1.33.4*\nPin-Priority: 1000\n",
    "Package: kubelet\nPin: release *\nPin-Priority: -1\n",
    "Package: kubelet\nPin: version 1.33.4*\nPin-Priority: 500\n",
    "Package: kubelet\nPin: version 1.*\nPin-Priority: 1001\n",
    "Package: kubeadm\nPin: version 1.33.4*\nPin-Priority: 1001\n",
    "Package: kubelet\nPin: origin apt.lab\nPin-Priority: 1001\n",
]


@pytest.mark.slow
def test_pins_guard_where_apt_says_so(node):
    node.put(LIST, "deb [trusted=yes] http://apt.lab/ ./\n")
    node.run(f"apt-get update && apt-mark unhold {' '.join(NAMES)}")
    for pin in PINS:
        node.put("/etc/apt/preferences.d/kubernetes", pin)
        moves = "Inst kubelet " in node.run("apt-get", "--simulate", "upgrade")
        assert bool(node.audit().verdicts("package-unheld")) == moves, pin


STANZA = "Types: deb\nURIs: http://apt.lab/core:/stable:/v1.33/deb/\nSuites: /\nTrusted: yes\n"
SPELLINGS = [
    ("k.list", "\t deb\t[ trusted=yes arch=amd64 ]  http://apt.lab/core:/stable:/v1.33/deb/ / # ours\r\n"),
    ("k.list", "deb [trusted=yes] http://apt.lab/ core:/stable:/v1.33/deb/"),
    ("k.list", "deb [trusted=yes] http://apt.lab/core%3A/stable%3A/v1.33/deb/ ./\n"),
    ("k.list", 'deb [trusted=yes] "http://apt.lab/core:/stable:/v1.33/deb/" /\n'),
    ("corp.list", "deb [trusted=yes] http://apt.lab/ ./\n"),
    ("k.list", "# " + SOURCE.format("1.33")),
    ("k.list", "\ufeff" + SOURCE.format("1.33")),
    ("k.list", "deb [trusted=yes] http://apt.lab/core:/stable:/v1.33/deb/\n"),
    ("k.list", "deb [trusted=yes] http://apt.lab/core:/stable:/v1.33/deb/ / main\n"),
    ("k.list.save", SOURCE.format("1.33")),
    ("k.sources", STANZA),
    ("k.sources", "# ours\n\n" + STANZA.lower().replace("\n", "\r\n")),
    ("k.sources", STANZA.replace("URIs: ", "URIs:\n ").replace("Suites", "# a note\nSuites")),
    ("k.sources", STANZA + "Enabled: no\n"),
    ("k.sources", "\ufeff" + STANZA),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text"), SPELLINGS)
def test_the_verdict_is_what_apt_does_after_a_switch_by_hand(node, name, text):
    path = f"/etc/apt/sources.list.d/{name}"
    node.run("rm", LIST)
    node.put(path, text)
    ready = node.audit(target_version="1.34.3").verdicts("package-unavailable") == []
    node.put(path, text.replace("v1.33", "v1.34"))
    by_hand = node.lab.attempt("worker1", "apt-get update && apt-get -s install kubeadm=1.34.3-1.1")
    assert ready == (by_hand.returncode == 0)


@pytest.mark.slow
def test_a_flat_source_is_left_alone_and_a_broken_neighbour_stops_nothing(node):
    flat = "deb [trusted=yes] http://apt.lab/ ./\n"
    node.put(LIST, flat)
    node.put("/etc/apt/sources.list.d/other.list", "deb [trusted=yes] http://apt.lab/gone/ stable main\n")
    assert node.repair(UP, target_version="1.34.3")["outcome"] == "repaired"
    assert (selections(node), node.read(LIST)) == (held_at("1.34.3"), flat)


@pytest.mark.slow
def test_a_dead_source_gives_way_to_the_one_that_is_named(node):
    node.put(LIST, "deb [trusted=yes] http://apt.lab/gone/ kubernetes-xenial main\n")
    named = "http://apt.lab/core:/stable:/v{minor}/deb/"
    assert node.repair(UP, target_version="1.34.3", package_repository=named)["outcome"] == "repaired"
    assert (selections(node), node.read(LIST)) == (held_at("1.34.3"), SOURCE.format("1.34"))


@pytest.mark.slow
def test_a_version_that_is_not_there_changes_nothing(node):
    reply = node.repair(InstallVersion("1.34.9"), target_version="1.34.9", probe_packages=False)
    assert reply["outcome"] == "restored"
    assert "no apt source offers kubelet 1.34.9" in reply["message"]
    assert (selections(node), node.read(LIST)) == (AS_FOUND, SOURCE.format("1.33"))


@pytest.mark.slow
def test_the_programs_come_back_where_no_source_has_the_previous_packages(node):
    node.put(LIST, "deb [trusted=yes] http://apt.lab/core:/stable:/v1.34/deb/ /\n")
    request = node.request(UP, target_version="1.34.3")
    request["packages"]["earlier"] = []
    node.put(HOOK, 'DPkg::Post-Invoke {"false";};\n')
    reply = node.call("_apply.apply", {**request, "check": False})
    assert reply["outcome"] == "failed"
    assert "the binaries are back" in reply["message"]
    assert node.programs() == ["v1.33.4"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["unpack", "configure"])
@pytest.mark.parametrize(("then", "version"), [(["prepare", "install"], "1.34.3"), (["restore"], "1.33.4")])
def test_an_install_that_is_killed_is_finished_or_undone(node, moment, then, version):
    change = node.request(UP, target_version="1.34.3")["packages"]
    node.put(LIST, SOURCE.format("1.34"))
    node.call("_package_change.prepare", change)
    # As at a power cut, dpkg and apt die too. systemd ends just the processes of this unit.
    state = {"unpack": "half-installed", "configure": "half-configured"}[moment]
    logger = f"grep -qm1 'kubelet: {state}' && systemctl kill --signal=KILL lockstep-test"
    node.put("/etc/apt/logger", f"#!/bin/sh\n{logger}\n", mode=0o755)
    node.put(HOOK, 'DPkg::Options {"--status-logger=/etc/apt/logger";};\n')
    script = "import json; from module_utils._packaging._package_change import install; "
    script += f"install(json.loads({json.dumps(change)!r}))"
    unit = [
        "systemd-run",
        "--wait",
        "--collect",
        "--unit=lockstep-test",
        "-EPYTHONPATH=" + node.lab.node_code("worker1"),
    ]
    assert node.lab.attempt("worker1", *unit, "python3", "-c", script).returncode
    wait_for("dpkg to end", lambda: node.lab.attempt("worker1", "pgrep", "-x", "dpkg").returncode)
    node.run("rm", HOOK)
    assert selections(node) not in (AS_FOUND, held_at("1.34.3"))
    for step in then:
        node.call(f"_package_change.{step}", change)
    assert (node.programs(), selections(node)) == ([f"v{version}"] * 2, held_at(version))
    assert node.run("dpkg", "--audit") == ""


def test_what_is_fetched_changes_nothing_and_is_installed_with_no_source(node):
    node.put(HOOK, 'APT::Update::Post-Invoke {"touch /etc/apt/hook-ran";};\n')
    request = node.request(UP, target_version="1.34.3")
    before = node.run(STATE)
    assert node.call("_package_fetch.fetch", request | {"check": True})["outcome"] == "unchanged"
    assert not node.lab.exists("worker1", "/var/cache/lockstep/packages")
    assert node.call("_package_fetch.fetch", request)["outcome"] == "unchanged"
    assert node.run(STATE) == before
    with node.offline():
        reply = node.call("_apply.apply", request)
    assert (reply["outcome"], selections(node)) == ("repaired", held_at("1.34.3")), reply
    assert not node.lab.exists("worker1", "/var/cache/lockstep/packages")


@pytest.mark.slow
@pytest.mark.parametrize(("call", "outcome"), [("_package_fetch.fetch", "unchanged"), ("_apply.apply", "repaired")])
def test_a_dpkg_at_work_is_waited_for(node, call, outcome):
    request = node.request(UP, target_version="1.34.3")
    node.run(SLOW_PACKAGE.format("sleep 5"))
    reply = node.call(call, request)
    node.run("dpkg --purge slow")
    assert reply["outcome"] == outcome, reply


def test_a_dpkg_that_failed_stops_the_fetch(node):
    request = node.request(UP, target_version="1.34.3")
    node.run(SLOW_PACKAGE.format("false"))
    reply = node.call("_package_fetch.fetch", request)
    node.run("dpkg --purge slow")
    assert (reply["outcome"], "dpkg has not finished installing slow" in reply["message"]) == ("restored", True)


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [4, 16])
def test_the_audit_does_not_take_an_install_under_way_for_an_unfinished_one(node, seconds):
    script = "/var/lib/dpkg/info/kubectl.postinst"
    with node.lab.preserved("worker1", script, "/tmp/started"):
        node.put(script, f"#!/bin/sh\ntouch /tmp/started; sleep {seconds}\n", mode=0o755)
        node.run("sed -i '/^Package: kubectl$/,/^Status/s/ok installed/ok unpacked/' /var/lib/dpkg/status")
        node.run("systemd-run --collect --unit=slow dpkg --force-hold --configure kubectl")
        wait_for("dpkg to start", lambda: node.lab.exists("worker1", "/tmp/started"))
        answer = node.call("_packages.collect")
        wait_for("dpkg to end", lambda: node.lab.attempt("worker1", "systemctl is-active slow").returncode)
    if seconds == 4:
        assert answer["packages"]["kubectl"]["whole"]
    else:
        assert "(dpkg) still has the package manager's lock" in answer["error"]


def test_a_cache_with_no_room_stops_the_fetch(node):
    request = node.request(UP, target_version="1.34.3")
    node.run("mkdir -p /var/cache/lockstep && mount -t tmpfs -o size=20m tmpfs /var/cache/lockstep")
    try:
        reply = node.call("_package_fetch.fetch", request)
        assert node.run("ls /var/cache/lockstep") == ""
    finally:
        node.run("umount /var/cache/lockstep")
    assert (reply["outcome"], "no room for the new packages" in reply["message"]) == ("restored", True)

# SPDX-License-Identifier: GPL-3.0-or-later
"""Packages on a real node with real dnf and rpms."""

import pytest

from plugins.plugin_utils._fixes.packages import InstallVersion
from tests.support.live import wait_for
from tests.support.packages import EXCLUDE, NAMES, REPO, RealNode

LOCKS = "/etc/dnf/plugins/versionlock.list"
MAIN = "/etc/dnf/dnf.conf"
SECTION = "[kubernetes]\nname=Kubernetes\nbaseurl=http://apt.lab/rpm/core:/stable:/v{}/rpm/\ngpgcheck=0\n"
UP, DOWN = InstallVersion("1.34.3"), InstallVersion("1.32.3")
STATE = "find /etc/dnf /etc/yum.repos.d /var/cache/dnf /var/lib/dnf /var/log/dnf* /var/tmp -type f -printf '%p %T@\\n'"


@pytest.fixture(scope="module")
def lab(new_module_lab):
    return new_module_lab(control_planes=0, packages="dnf")


@pytest.fixture
def node(lab):
    real = RealNode(lab)
    with lab.preserved("worker1", "/etc/dnf", "/etc/yum.repos.d", "/var/lib/lockstep"):
        yield real
    if installed(real) != ["1.33.4"] * 3:
        real.run("dnf", "-y", "install", "--disableexcludes=all", *(f"{name}-1.33.4" for name in NAMES))


def installed(node):
    return node.run("rpm", "-q", "--qf", r"%{VERSION}\n", *NAMES).split()


def update_moves_kubelet(node):
    return "kubelet" in node.lab.attempt("worker1", "dnf", "--assumeno", "upgrade").stdout


def test_the_next_minor_is_asked_for_without_changing_the_node(node):
    before = node.run(STATE)
    assert node.audit(target_version="1.34.3").verdicts("package-unavailable") == []
    (diagnostic,) = node.audit(target_version="1.35.0").verdicts("package-unavailable")
    assert (diagnostic.severity, str(diagnostic.source)) == ("blocker", f"{REPO}:3")
    assert "404" in diagnostic.summary
    assert node.run(STATE) == before


def test_an_exclude_and_a_lock_are_passed_and_still_guard_afterwards(node):
    node.run("dnf", "versionlock", "add", "--disableexcludes=all", "kubelet")
    assert node.repair(UP, target_version="1.34.3")["outcome"] == "repaired"
    assert (node.programs(), installed(node)) == (["v1.34.3"] * 2, ["1.34.3"] * 3)
    assert "/v1.34/rpm/" in node.read(REPO)
    assert node.read(REPO).endswith(EXCLUDE)
    # The lock alone admits the new version, and no other.
    node.put(REPO, SECTION.format("1.34") + SECTION.format("1.33").replace("[kubernetes]", "[before]"))
    assert "kubelet" in node.lab.attempt("worker1", "dnf", "--assumeno", "reinstall", "kubelet").stdout
    assert "filtered out" in node.lab.attempt("worker1", "dnf -y install kubelet-1.33.4 2>&1").stdout


@pytest.mark.slow
def test_down_from_a_repository_that_is_switched_off(node):
    node.put(REPO, SECTION.format("1.33") + "enabled=0\n")
    node.put("/etc/yum.repos.d/o.repo", "[other]\nbaseurl=http://apt.lab/gone/\ngpgcheck=0\nskip_if_unavailable=0\n")
    assert node.repair(DOWN, target_version="1.32.3")["outcome"] == "repaired"
    assert (installed(node), node.read(REPO)) == (["1.32.3"] * 3, SECTION.format("1.32") + "enabled=0\n")
    assert node.request(DOWN, target_version="1.32.3") is None


@pytest.mark.slow
def test_install_and_restore_need_no_source_once_prepared(node):
    change = node.request(UP, target_version="1.34.3")["packages"]
    node.put(REPO, SECTION.format("1.34") + EXCLUDE)
    node.call("_package_change.prepare", change)
    with node.offline():
        for step, version in (("install", "1.34.3"), ("restore", "1.33.4")):
            node.call(f"_package_change.{step}", change)
            node.call(f"_package_change.{step}", change)
            assert (node.programs(), installed(node)) == ([f"v{version}"] * 2, [version] * 3)


@pytest.mark.slow
def test_a_failed_install_is_undone(node):
    node.run("dnf", "versionlock", "add", "--disableexcludes=all", "kubelet")
    before = node.read(REPO), node.read(LOCKS)
    # rpm cannot replace a mount point, and has replaced the other programs when it finds that out.
    node.run("mount --bind /usr/bin/kubelet /usr/bin/kubelet")
    try:
        reply = node.repair(UP, target_version="1.34.3")
    finally:
        node.run("umount /usr/bin/kubelet")
    assert reply["outcome"] == "restored", reply
    assert (node.programs(), installed(node)) == (["v1.33.4"] * 2, ["1.33.4"] * 3)
    assert (node.read(REPO), node.read(LOCKS)) == before


@pytest.mark.slow
def test_a_source_that_is_silent_is_unknown(node):
    node.put(REPO, SECTION.format("1.33").replace("apt.lab", "me:hunter2@apt.lab:81"))
    (diagnostic,) = node.audit(target_version="1.34.3").verdicts("package-unavailable")
    assert diagnostic.severity == "unknown"
    assert "hunter2" not in repr(diagnostic)


GUARDS = [
    ("", "", ""),
    ("excludepkgs = kubeadm,kubelet\r\n", "", ""),
    ('exclude="kube*"\n', "", ""),
    ("exclude=kubeadm\n  kubelet\n", "", ""),
    ("exclude=kubelet\nexclude=kubeadm\n", "", ""),
    ("exclude=kubelet\nexcludepkgs=kubeadm\n", "", ""),
    ("exclude=kubelet.x86_64\n", "", ""),
    ("exclude=kubelet-1.*\n", "", ""),
    ("exclude=kubelet-1.32*\n", "", ""),
    ("#exclude=kubelet\n", "", ""),
    ("exclude=kubeadm # kubelet\n", "", ""),
    ("enabled=False\n", "", ""),
    ("", "exclude=kube*\n", ""),
    ("exclude=kubelet\n", "disable_excludes=kubernetes\n", ""),
    ("", "", "# a note\nkubelet-0:1.33.4-150500.1.1.*\n"),
    ("", "", "0:kubelet-1.33.4-150500.1.1.*\n"),
    ("", "", "kube*-1.33.4\n"),
    ("", "", "kubelet-1.*\n"),
    ("", "", "kubeadm-0:1.33.4-150500.1.1.*\n"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("in_repo", "in_main", "locks"), GUARDS)
def test_guards_hold_where_dnf_says_so_and_the_fix_makes_one(node, in_repo, in_main, locks):
    node.put(REPO, SECTION.format("1.34") + in_repo)
    node.put(MAIN, "[main]\n" + in_main)
    node.put(LOCKS, locks)
    diagnostics = node.audit().verdicts("package-unheld")
    assert bool(diagnostics) == update_moves_kubelet(node)
    if diagnostics and "disable_excludes" not in in_main:
        assert node.repair(diagnostics[0].fix)["outcome"] == "repaired"
        assert not update_moves_kubelet(node)


@pytest.mark.slow
def test_what_is_fetched_changes_nothing_and_is_installed_with_no_source(node):
    node.run("dnf", "versionlock", "add", "--disableexcludes=all", "kubelet")
    node.put("/etc/yum.repos.d/o.repo", "[other]\nbaseurl=http://apt.lab/gone/\ngpgcheck=0\nskip_if_unavailable=0\n")
    request = node.request(UP, target_version="1.34.3")
    before = node.run(STATE)
    assert node.call("_package_fetch.fetch", request)["outcome"] == "unchanged"
    assert node.run(STATE) == before
    with node.offline():
        reply = node.call("_apply.apply", request)
    assert (reply["outcome"], installed(node)) == ("repaired", ["1.34.3"] * 3), reply


@pytest.mark.slow
def test_the_fetch_waits_for_rpm_and_quotes_the_reason_of_dnf(node):
    request = node.request(InstallVersion("1.34.9"), target_version="1.34.9", probe_packages=False)
    hold = "import fcntl, sys, time; f = open(sys.argv[1], 'w'); fcntl.lockf(f, fcntl.LOCK_EX); time.sleep(10)"
    lock = node.run("rpm", "--eval", "%_rpmlock_path").strip()
    node.run("systemd-run", "--collect", "--unit=busy", "python3", "-c", hold, lock)
    wait_for("the lock", lambda: node.call("_package_tools.holder", [lock]))
    reply = node.call("_package_fetch.fetch", request)
    assert node.call("_package_tools.holder", [lock]) is None
    assert (reply["outcome"], "No match for argument: kubelet-1.34.9" in reply["message"]) == ("restored", True)

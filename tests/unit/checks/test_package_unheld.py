import pytest

from plugins.plugin_utils._fixes.diagnostic import ON_A_TREE
from tests.support.packages import REPO, SECTION, worker

CHECK = "package-unheld"
PIN = "Package: kubelet\nPin: version {}\nPin-Priority: 1001\n"
PLUGIN = "[main]\nenabled = {}\nlocklist = /etc/dnf/plugins/versionlock.list\n"
TOML = """\
version = "1.0"
[[packages]]
name = "kubelet"
[[packages.conditions]]
key = "evr"
comparator = "{}"
value = "0:1.33.4-150500.1.1"
"""


def locked(enabled):
    return {
        "/etc/dnf/plugins/versionlock.conf": PLUGIN.format(enabled),
        "/etc/dnf/plugins/versionlock.list": "kubelet-0:1.33.4-150500.1.1.*\n",
    }


CASES = {
    "apt-unheld": ("apt", {}, True),
    "pinned-to-its-patch": ("apt", {"/etc/apt/preferences.d/k8s.pref": PIN.format("1.33.4-*")}, False),
    "pinned-to-its-minor": ("apt", {"/etc/apt/preferences": PIN.format("1.33.*")}, True),
    "pin-in-a-file-that-apt-skips": ("apt", {"/etc/apt/preferences.d/k8s.bak": PIN.format("1.33.4-*")}, True),
    "dnf-no-exclude": ("dnf", {}, True),
    "global-exclude": ("dnf", {"/etc/dnf/dnf.conf": "[main]\nexcludepkgs=kernel*,kube*\n"}, False),
    "exclude-in-another-repository": ("dnf", {"/etc/yum.repos.d/e.repo": "[e]\nbaseurl=x\nexclude=kube*\n"}, True),
    "switched-off": ("dnf", {REPO: {"enabled=1": "enabled=0"}}, False),
    "locked": ("dnf", locked(1), False),
    "lock-plugin-off": ("dnf", locked(0), True),
    "locked-by-dnf-5": ("dnf", {"/etc/dnf/versionlock.toml": TOML.format("=")}, False),
    "one-version-shunned-by-dnf-5": ("dnf", {"/etc/dnf/versionlock.toml": TOML.format("!=")}, True),
}


@pytest.mark.parametrize(("manager", "files", "fires"), CASES.values(), ids=CASES)
def test_guards(tmp_path, manager, files, fires):
    diagnostics = worker(tmp_path, manager=manager, held=False, files=files).verdicts(CHECK)
    assert [diagnostic.severity for diagnostic in diagnostics] == ["warning"] * fires


@pytest.mark.parametrize("manager", ["apt", "dnf", None])
def test_quiet_when_held_or_not_from_a_package(tmp_path, manager):
    assert worker(tmp_path, manager=manager).verdicts(CHECK) == []


def test_a_package_beside_the_kubelet_in_use_does_not_count(tmp_path):
    assert worker(tmp_path, held=False, packages={"kubelet": {"program": "/bin/x/kubelet"}}).verdicts(CHECK) == []


def test_the_dnf_fix_adds_one_line(tmp_path):
    case = worker(tmp_path, manager="dnf", held=False)
    change_set = case.fixed(case.verdicts(CHECK)[0].fix)
    assert change_set.edits == {REPO: (SECTION.format("1.33") + "exclude=kubelet kubeadm kubectl\n").encode()}
    assert (change_set.package_change, change_set.restarts) == (None, set())


@pytest.mark.parametrize(("status", "fires"), [("install ok installed", 1), ("hold ok installed", 0)])
def test_a_tree_shows_dpkgs_database(tmp_path, status, fires):
    files = {
        "/var/lib/dpkg/status": f"Package: kubelet\nStatus: {status}\nVersion: 1.33.4-1.1\n",
        "/var/lib/dpkg/info/kubelet.list": "/usr\n/usr/bin\n/usr/bin/kubelet\n",
    }
    assert [diagnostic.severity for diagnostic in worker(tmp_path, live=False, files=files).verdicts(CHECK)] == [
        "warning"
    ] * fires


def test_a_tree_without_one_is_skipped(tmp_path):
    assert worker(tmp_path, live=False).verdicts(CHECK) == [ON_A_TREE]

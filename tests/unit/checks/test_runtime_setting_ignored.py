# SPDX-License-Identifier: GPL-3.0-or-later
"""runtime-setting-ignored."""

import pytest

from plugins.plugin_utils._model.base import Source
from tests.support import trees
from tests.support.runtimes import CONFIG, CRI, IMAGES, WANTED, cases, containerd_node, crio_node, verdicts

CHECK = "runtime-setting-ignored"
CASES = {str(case): case for case in cases()}
FIRES = {
    "containerd-cgroup-snake-case-option-1.7.24": ("does not read systemd_cgroup in [plugins.", 10),
    "containerd-cgroup-wrong-table-2.1.9": ("does not read SystemdCgroup in [plugins.", 8),
    "containerd-cgroup-deprecated-key-2.1.9": ("does not read systemd_cgroup in [plugins.", 5),
    "containerd-confd-not-imported-2.2.7": ("nothing imports that file", 4),
    "containerd-import-relative-glob-1.6.20": ("nothing imports that file", 4),
    "containerd-import-sets-registry-1.7.24": ("20-registry.toml has a CRI table too", 5),
    "containerd-no-version-v2-tables-1.7.24": ("in config version 1 or none", 2),
    "containerd-v1-2.1.9": ("in config version 1 or none", 2),
    "containerd-v3-with-v2-tables-2.1.9": ("in config version 3", 4),
    "containerd-v2-with-both-tables-2.1.9": ("old and new CRI tables", 10),
    "containerd-v3-old-key-in-new-table-2.3.4": ("does not read sandbox_image in [plugins.", 4),
    "crio-wrong-table-1.36.3": ("only in [crio.image]", 2),
    "crio-backup-ansible-1.36.3": ("also loads the backup", 2),
}
HEALTHY = (
    "v2",
    "default-output-1.7",
    "kubespray-v2",
    "import-other-plugin",
    "import-nested",
    "other-default-runtime",
    "mirrors-only",
)
QUIET = [name for name, case in CASES.items() if case.name.removeprefix("containerd-") in HEALTHY]
QUIET += ["containerd-v3-with-v2-tables-2.3.4", "containerd-default-output-2.1-2.1.9", "crio-dropin-over-main-1.36.3"]


@pytest.mark.parametrize("name", FIRES)
def test_fires_once(tmp_path, name):
    [diagnostic] = verdicts(CHECK, CASES[name].tree(tmp_path), pause_image=WANTED)
    assert (FIRES[name][0] in diagnostic.summary, diagnostic.source.line) == (True, FIRES[name][1]), diagnostic.summary


@pytest.mark.parametrize("name", QUIET)
def test_quiet(tmp_path, name):
    found = verdicts(CHECK, CASES[name].tree(tmp_path), pause_image=WANTED)
    assert [one.severity for one in found] == (["info"] if "mirrors-only" in name else [])


def test_an_override_counts_where_the_wanted_value_loses(tmp_path):
    files = {f"/etc/crio/crio.conf.d/{name}": f'crio.image.pause_image = "{name}"' for name in "ab"}
    node = crio_node(tmp_path, files)
    assert [diagnostic.found for diagnostic in verdicts(CHECK, node, pause_image="a")] == ["a"]
    assert not verdicts(CHECK, node, pause_image="b")


def test_an_ignored_login_is_named_and_not_shown(tmp_path):
    node = containerd_node(tmp_path, f'version = 3\n[{CRI}.registry.configs."a".auth]\npassword = "hunter2"\n', "2.1.9")
    report = trees.audit(node)
    assert [finding["source"] for finding in trees.findings(report, CHECK)] == [{"file": CONFIG, "line": 3}]
    assert "hunter2" not in str(report)


@pytest.mark.parametrize(
    ("version", "path", "fires"),
    [
        ("2.0.11", "", True),
        ("2.2.7", "", True),
        ("2.1.9", "{}", False),
        ("2.0.11", "{}:/a", False),
        ("2.1.9", "{}:/a", True),
    ],
)
def test_hosts_files_that_no_pull_reads(tmp_path, version, path, fires):
    hosts = "/etc/containerd/certs.d/docker.io/hosts.toml"
    config = f'version = 3\n{IMAGES}.registry.config_path = "{path.format("/etc/containerd/certs.d")}"'
    node = containerd_node(tmp_path, config, version, files={hosts: ""})
    assert [diagnostic.source for diagnostic in verdicts(CHECK, node)] == [Source(hosts)] * fires

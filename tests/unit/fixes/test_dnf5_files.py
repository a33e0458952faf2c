"""The files that only dnf 5 has: its version locks, and the overrides that `config-manager setopt` writes."""

import pytest

from plugins.plugin_utils._fixes.packages import InstallVersion
from plugins.plugin_utils._policy.probes import packages as probes
from tests.support.packages import offer, worker

LOCKS = "/etc/dnf/versionlock.toml"
LOCK = """version = "1.0"

[[packages]]
name = "kubelet"

[[packages.conditions]]
key = "evr"
comparator = "="
value = "{}-150500.1.1"
"""
ETC, USR = "/etc/dnf/repos.override.d", "/usr/share/dnf5/repos.override.d"
OFF, ON = "[kubernetes]\nenabled=0\n", "[kubernetes]\nenabled=1\n"


@pytest.mark.parametrize("excluded", [True, False])
def test_the_plan_moves_a_lock_whether_or_not_there_is_an_exclude(tmp_path, excluded):
    files = {LOCKS: LOCK.format("1.33.4")}
    case = worker(tmp_path, manager="dnf", held=excluded, files=files, api=("1.34.3",), target_version="1.34.3")
    change_set = case.answered({"1.34": offer("1.34.3-150500.1.1")}).fixed(InstallVersion("1.34.3"))
    assert change_set.files.get(LOCKS).data.decode() == LOCK.format("0:1.34.3")


@pytest.mark.parametrize(
    ("files", "disabled"),
    [
        ({f"{ETC}/99-config_manager.repo": OFF}, True),
        ({f"{USR}/10.repo": "[kube*]\nenabled=false\n"}, True),
        ({f"{ETC}/10.repo": OFF, f"{USR}/20.repo": ON}, False),
        ({f"{USR}/10.repo": OFF, f"{ETC}/10.repo": ""}, False),
        ({f"{ETC}/10.repo.bak": OFF, f"{ETC}/20.repo": "[other]\nenabled=0\n[*]\nskip_if_unavailable=1\n"}, False),
    ],
)
def test_a_repository_that_an_override_disables_is_enabled_for_the_query(tmp_path, files, disabled):
    case = worker(tmp_path, manager="dnf", held=False, files=files, target_version="1.34.3")
    question = probes.request(case.host, case.evidence, probes.needs(case.host))["minors"]["1.34"]
    assert question["enable"] == ["kubernetes"] * disabled
    assert bool(case.verdicts("package-unheld")) != disabled


@pytest.mark.parametrize(("in_repo", "override", "held"), [(False, "kubelet", True), (True, "", False)])
def test_an_override_changes_the_excludes(tmp_path, in_repo, override, held):
    files = {f"{ETC}/99.repo": f"[kubernetes]\nexcludepkgs={override}\n"}
    assert ("kubelet" in worker(tmp_path, manager="dnf", held=in_repo, files=files).host.node.packages.guarded) == held

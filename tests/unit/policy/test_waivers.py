import pytest
from ansible.plugins.inventory import expand_hostname_range

from plugins.plugin_utils._base.errors import BadInput
from plugins.plugin_utils._base.host_patterns import matches
from plugins.plugin_utils._base.text import host_list
from plugins.plugin_utils._judge.judge import judge
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._report.document import build_report
from plugins.plugin_utils._variables.options import overlay, parse_options
from tests.support.clusters import member
from tests.support.images import Live
from tests.support.trees import control_plane, findings, tree

CHECK = "kubelet-flag-removed"
FAULT = {"/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--container-runtime=remote\n"}
NAMES = [f"w-{name}" for name in (*range(21), *(f"{n:02}" for n in range(10)), *"abcdef:", "1-a", "2-b", "3-c")]


@pytest.mark.parametrize("pattern", ["w-[10:13]", "w-[01:12]", "w-[0:20:5]", "w-[b:d]", "w-[1:2]-[a:c]", "w-[8:11]"])
def test_a_range_means_what_it_means_in_an_inventory(pattern):
    assert {name for name in NAMES if matches(name, pattern)} == set(expand_hostname_range(pattern)) & set(NAMES)


@pytest.mark.parametrize(("pattern", "hosts"), [("w-[12]", "w-1 w-2"), ("w-[a-b]", "w-a w-b"), ("*-?-a", "w-1-a")])
def test_a_glob_is_a_glob(pattern, hosts):
    assert [name for name in NAMES if matches(name, pattern)] == hosts.split()


def test_a_list_that_a_report_printed_covers_just_its_hosts():
    hosts = {"w-3", "w-10", "w-11", "w-12", "w-13", "w-01", "w-02", "w-03", "w-04"}
    [waiver] = parse_options({"ignore": [{"check": CHECK, "hosts": host_list(hosts)}]}).ignore
    assert {name for name in NAMES if any(matches(name, pattern) for pattern in waiver.hosts)} == hosts


@pytest.mark.parametrize(
    "hosts",
    [
        *(None, "", [], [None], [""], {"a": 1}),
        *("w-[10-13]", "w-[13:10]", "w-[10,11]", "w-[1:999999999]", "workers,!w-1", "workers:&edge", "w-1 and 3 more"),
    ],
)
def test_hosts_that_would_cover_others_than_they_seem_to_are_refused(hosts):
    with pytest.raises(BadInput, match=r"^lockstep_ignore has a waiver"):
        parse_options({"ignore": [{"check": CHECK, "hosts": hosts}]})


@pytest.mark.parametrize(
    ("hosts", "waived"),
    [(["edge"], ["edge"]), (["site"], ["w-1"]), (["edge", "site"], ["edge", "w-1"]), (["all"], ["edge", "w-1", "w-2"])],
)
def test_a_group_covers_its_hosts_unless_a_host_has_its_name(tmp_path, hosts, waived):
    members = [member(control_plane(tmp_path))]
    for name, groups in {"edge": [], "w-1": ["edge", "site"], "w-2": ["edge"]}.items():
        node, options = member(tree(tmp_path, name, FAULT))
        members.append((node, overlay(options, {"ignore": [{"check": CHECK, "hosts": hosts}]}, name, groups)))
    report = build_report(judge(build_fleet(members, members[0][0].read_at)))
    assert [finding["hosts"] for finding in findings(report, CHECK) if finding["waived"]] == [waived]


@pytest.mark.parametrize(("named", "other"), [("cp-1", "worker-1"), ("worker-1", "cp-1")])
def test_a_clusters_finding_that_is_waived_in_part_counts_and_is_not_repaired(tmp_path, named, other):
    check, repository = "image-repository-drift", "new.example/k8s"
    live = Live(tmp_path, image_repository=repository, ignore=[{"check": check, "hosts": [named]}]).probe()
    moves = [finding for finding in live.findings(check) if finding["expected"] == repository]
    assert [(one["hosts"], one["waived"], one["fixable"]) for one in moves] == [
        ([other], False, False),
        ([named], True, False),
    ]

# SPDX-License-Identifier: GPL-3.0-or-later
"""Transactions against a real containerd under systemd: each way to fail ends as it was, or fully repaired."""

import contextlib
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.plugin_utils._fixes.images import PinImage, PullImage
from tests.support.live import wait_for
from tests.support.repairs import CONFIG, ENDPOINT, NEW, OLD, Repairs, recovering, replacing, writing

PAUSE = replacing(CONFIG, f'"{OLD}"', f'"{NEW}"')
IS_NEW = f"grep -q {NEW} {CONFIG}"
UNTOUCHED, RESTORED = "Nothing was changed.", "Its files, packages and services were restored."


@pytest.fixture
def node(spare):
    with Repairs(spare).left_as_found("containerd", "/etc/containerd", "/etc/default/kubelet") as node:
        held = node.sh("ctr -n k8s.io images ls -q").split()
        yield node
        added = set(node.lab.attempt(node.node, "ctr -n k8s.io images ls -q").stdout.split()) - set(held)
        if added:
            node.sh(f"ctr -n k8s.io images rm {' '.join(added)}")


@contextlib.contextmanager
def small_disk(node, directory):
    node.sh(f"mkdir -p {directory}; cp -a {directory} /run/copy; mount -t tmpfs -o size=256k none {directory}")
    try:
        node.sh(f"cp -a /run/copy/. {directory}; rm -r /run/copy")
        node.restart()  # the copies are younger than the daemon
        yield f"cat /dev/zero >>{directory}/filler 2>/dev/null || true"
    finally:
        node.sh(f"umount {directory}")


def assert_untouched(node, request, outcome, said):
    """In check mode and for real."""
    before = node.picture(), node.pid()
    for check in (True, False):
        reply = node.apply(request, check)
        assert (reply["outcome"], said in reply["message"], reply["message"].endswith(UNTOUCHED)) == (
            outcome,
            True,
            True,
        )
    assert (node.picture(), node.pid(), node.journal()) == (*before, [])


def assert_restored(node, request, said):
    before = node.picture()
    reply = node.apply(request)
    assert (reply["outcome"], said in reply["message"], reply["message"].endswith(RESTORED)) == ("restored", True, True)
    assert (node.picture(), node.running_image(), node.journal()) == (before, OLD, [])


def test_a_repair_is_predicted_made_with_one_restart_and_rolled_back(node):
    node.before_start(f"echo start >>/run/starts; {IS_NEW} || exit 0; cp /run/held /run/held-at-start")
    node.put("/etc/systemd/system/containerd.service.d/stop.conf", "[Service]\nExecStop=/bin/sh /run/before-stop\n")
    node.put("/run/before-stop", "ctr -n k8s.io images ls -q >/run/held")
    node.restart()
    node.sh("rm -f /run/starts")
    before, pid = node.picture(), node.pid()
    request = node.plan(PullImage(NEW), PinImage(NEW), PAUSE, replacing(CONFIG, "oom_score = 0", "oom_score = 1"))

    predicted = node.apply(request, check=True)
    assert (node.picture(), node.pid(), node.lab.exists(node.node, "/var/lib/lockstep")) == (before, pid, False)
    assert NEW not in node.sh("ctr -n k8s.io images ls -q")

    reply = node.apply(request)
    assert reply == predicted
    assert (reply["outcome"], reply["services"]) == ("repaired", {"containerd": "restart"})
    assert (node.running_image(), node.sh("cat /run/starts")) == (NEW, "start")
    assert NEW in node.sh("cat /run/held-at-start")
    assert [image["pinned"] for image in node.call("_cri.describe", ENDPOINT)["images"] if NEW in image["tags"]] == [
        True
    ]

    assert node.roll_back()["paths"] == [CONFIG]
    assert (node.picture(), node.running_image()) == (before, OLD)
    pid = node.pid()
    assert (node.roll_back()["outcome"], node.pid()) == ("unchanged", pid)


def test_a_configuration_that_containerd_rejects_never_lands(node):
    request = node.plan(PAUSE, replacing(CONFIG, "oom_score = 0", 'oom_score = "high"'))
    assert_untouched(node, request, "restored", "containerd rejects the new configuration")


@pytest.mark.slow
def test_a_new_import_in_a_new_directory_is_validated_where_it_will_be(node):
    imports = replacing(CONFIG, "imports = []", 'imports = ["new.d/a.toml"]')
    bad = writing("/etc/containerd/new.d/a.toml", 'version = 2\noom_score = "high"\n')
    assert_untouched(node, node.plan(imports, bad), "restored", "containerd rejects")
    good = writing("/etc/containerd/new.d/a.toml", "version = 2\noom_score = 1\n")
    assert node.apply(node.plan(imports, good), check=True)["outcome"] == "repaired"


def test_a_service_that_does_not_come_back_is_restored(node):
    node.before_start(f"! {IS_NEW}")
    assert_restored(node, node.plan(PAUSE), "containerd did not start")


@pytest.mark.slow
def test_a_daemon_that_runs_without_cri_is_restored(node):
    """`config dump` passes this, and so does a controller that has not foreseen it."""
    request = node.plan(PAUSE)
    broken = node.plan(PAUSE, replacing(CONFIG, 'default_runtime_name = "runc"', 'default_runtime_name = "none"'))
    assert_restored(node, request | {"files": broken["files"]}, "its CRI plugin did not load")


@pytest.mark.slow
def test_a_failed_restore_says_what_is_left_and_is_never_ready(node):
    node.before_start("false")
    before = node.picture()
    reply = node.repair(PAUSE)
    assert (reply["outcome"], "The restore failed too: containerd is not back" in reply["message"]) == ("failed", True)
    assert (node.picture(), node.call("_journal.collect")["state"]) == (before, "restoring")
    node.before_start("true")
    assert node.repair(recovering)["message"].startswith("Undid the repair")
    assert (node.running_image(), node.journal()) == (OLD, [])


def test_an_image_that_cannot_be_pulled_is_never_configured(node):
    absent = "registry.k8s.io/pause:0.1"
    request = node.plan(PullImage(absent), replacing(CONFIG, OLD, absent))
    before = node.picture(), node.pid()
    reply = node.apply(request)
    assert (reply["outcome"], f"cannot pull {absent}" in reply["message"]) == ("restored", True)
    assert (node.picture(), node.pid(), node.journal()) == (*before, [])


@pytest.mark.parametrize("directory", ["/etc/containerd", "/var/lib/lockstep"])
def test_a_full_disk_changes_nothing(node, directory):
    with small_disk(node, directory) as fill:
        node.sh(fill)
        assert_untouched(node, node.plan(PAUSE), "restored", "No space left on device")
        # With one block free, it is the write itself that fails.
        node.sh(f"truncate --size=-4096 {directory}/filler")
        before = node.picture(), node.pid()
        assert node.repair(PAUSE)["message"].endswith(f"No space left on device. {UNTOUCHED}")
        assert (node.picture(), node.pid(), node.journal()) == (*before, [])


@pytest.mark.slow
def test_a_restore_needs_no_free_space(node):
    with small_disk(node, "/etc/containerd") as fill, small_disk(node, "/var/lib/lockstep") as fill_too:
        node.before_start(f"{fill}; {fill_too}; ! {IS_NEW}")
        before = node.picture(CONFIG)
        assert node.repair(PAUSE)["message"].endswith(RESTORED)
        assert (node.picture(CONFIG), node.running_image(), node.journal()) == (before, OLD, [])


def test_a_read_only_directory_changes_nothing(node):
    node.sh("mount --bind -o ro /etc/containerd /etc/containerd")
    try:
        assert_untouched(node, node.plan(PAUSE), "restored", f"cannot write {CONFIG}: its directory is read-only")
    finally:
        node.sh("umount /etc/containerd")


@pytest.mark.parametrize("path", [CONFIG, "/etc/systemd/system/containerd.service.d/theirs.conf"])
def test_an_edit_since_the_audit_is_refused(node, path):
    request = node.plan(PAUSE)
    node.sh(f"mkdir -p $(dirname {path}); echo '# theirs' >>{path}")
    assert_untouched(node, request, "refused", "has changed since it was read")


def test_of_two_runs_at_once_the_second_is_refused(node):
    node.before_start("touch /run/began; while [ ! -e /run/go ]; do sleep 0.1; done")
    node.sh("rm -f /run/began /run/go")
    first, second = node.plan(PAUSE), node.plan(writing("/etc/containerd/other", "x", restart=None))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(node.apply, first)
        try:
            wait_for("the restart", lambda: node.lab.exists(node.node, "/run/began"))
            seen, reply = node.call("_journal.collect"), node.apply(second)
        finally:
            node.sh("touch /run/go")
    assert (seen["running"], reply["outcome"], "another run" in reply["message"]) == (True, "refused", True)
    assert (running.result()["outcome"], node.running_image(), node.journal()) == ("repaired", NEW, ["000001.done"])


def _after_a_kill(node):
    """What a reconcile does: it plans from the files as they are, which may leave nothing but the journal."""
    done = NEW in node.sh(f"cat {CONFIG}")
    reply = node.repair(recovering, *([] if done else [PAUSE]))
    assert reply["outcome"] in ("repaired", "unchanged"), reply
    assert (node.running_image(), node.call("_journal.collect")) == (NEW, {})
    assert ".lockstep-" not in node.picture()


@pytest.mark.parametrize("when", ["systemctl restart", r"os.remove \S+\.old"], ids=["unrestarted", "uncommitted"])
def test_a_killed_run_is_finished_by_one_that_plans_nothing(node, when):
    assert node.killed(when, node.plan(PAUSE))
    assert node.call("_journal.collect")["state"] == "applying"
    _after_a_kill(node)


@pytest.mark.slow
def test_a_run_that_is_killed_at_each_step_is_finished_and_can_be_rolled_back(node):
    before, request = node.picture(), node.plan(PAUSE)
    for step in itertools.count(1):
        if not node.killed(step, request):
            break
        _after_a_kill(node)
        assert node.roll_back()["outcome"] == "repaired"
        assert (node.picture(), node.running_image()) == (before, OLD)
        node.sh("rm -r /var/lib/lockstep")
    assert step > 15


@pytest.mark.slow
def test_a_failing_run_that_is_killed_at_each_step_is_undone(node):
    node.before_start(f"! {IS_NEW}")
    before, request = node.picture(), node.plan(PAUSE)
    for step in itertools.count(1):
        if not node.killed(step, request):
            break
        assert node.repair(recovering)["outcome"] in ("repaired", "restored", "unchanged")
        assert (node.picture(), node.running_image(), node.journal()) == (before, OLD, [])
    assert step > 20


@pytest.mark.slow
def test_a_service_that_would_be_restarted_too_is_named(node):
    node.sh("systemd-run --unit=guest --property=Requires=containerd.service sleep 600")
    try:
        reply = node.apply(node.plan(PAUSE), check=True)
    finally:
        node.sh("systemctl stop guest")
    assert reply["warnings"] == ["systemd restarts guest.service too, as that requires containerd."]


def test_a_stopped_service_stays_stopped(node):
    request = node.plan(PullImage(NEW), PAUSE)
    node.sh("systemctl stop containerd")
    reply = node.apply(request)
    assert (reply["outcome"], reply["services"], node.pid()) == ("repaired", {}, 0)
    assert "containerd is stopped and stays so" in reply["warnings"][0]
    node.sh(IS_NEW)


def test_the_kubelet_of_a_host_that_has_not_joined_is_validated_but_need_not_run(node):
    def flags(text):
        return node.plan(writing("/etc/default/kubelet", f"KUBELET_EXTRA_ARGS={text}\n", "kubelet"))

    assert_untouched(node, flags("--no-such-flag"), "restored", "unknown flag: --no-such-flag")
    assert_untouched(node, flags("--version=false"), "restored", "cannot be validated")
    reply = node.apply(flags("--v=3"))
    assert (reply["outcome"], reply["services"], reply["warnings"]) == ("repaired", {}, [])


@pytest.mark.slow
def test_where_cri_is_off_the_image_is_pulled_after_the_restart(node):
    pull = node.plan(PullImage(NEW))["images"]
    off = 'disabled_plugins = ["io.containerd.grpc.v1.cri"]'
    node.sh(f"sed -i 's/^disabled_plugins.*/{off}/' {CONFIG}; systemctl restart containerd")
    request = node.plan(replacing(CONFIG, off, "disabled_plugins = []"), PAUSE) | {"images": pull}
    assert node.apply(request)["outcome"] == "repaired"
    assert (node.running_image(), NEW in node.sh("ctr -n k8s.io images ls -q")) == (NEW, True)
    assert node.roll_back()["outcome"] == "repaired"
    assert node.call("_cri.describe", ENDPOINT)["unimplemented"]


@pytest.mark.slow
def test_a_rollback_does_not_set_off_somebody_elses_edit(node):
    node.repair(PAUSE)
    node.put("/etc/systemd/system/containerd.service.d/theirs.conf", "[Service]\nNice=1\n")
    reply = node.roll_back()
    assert (reply["outcome"], "since containerd started" in reply["message"]) == ("refused", True)
    node.sh("systemctl daemon-reload; systemctl restart containerd")
    assert (node.roll_back()["outcome"], node.running_image()) == ("repaired", OLD)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.6", "2.1"])
def test_other_releases_are_validated_proved_and_restored(new_lab, version):
    node = Repairs(new_lab(control_planes=0, containerd=version))
    pause, before = replacing(CONFIG, OLD, NEW), node.picture()
    rejected = node.plan(pause, replacing(CONFIG, "oom_score = 0", 'oom_score = "high"'))
    assert_untouched(node, rejected, "restored", "containerd rejects the new configuration")
    pid = node.pid()
    assert node.repair(PullImage(NEW), pause)["outcome"] == "repaired"
    assert (node.pid() != pid, NEW in node.sh("containerd config dump")) == (True, True)
    assert (node.roll_back()["outcome"], node.picture()) == ("repaired", before)

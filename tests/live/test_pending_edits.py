# SPDX-License-Identifier: GPL-3.0-or-later
"""On a joined worker: a restart sets off no edit but ours, and a Node that is not Ready after it is restored."""

import pytest

from plugins.plugin_utils._fixes.flags_file import MendFlagsFile
from plugins.plugin_utils._fixes.kubelet import SetKubeletFlags
from plugins.plugin_utils._fixes.pause_image import SetPauseImage
from plugins.plugin_utils._fixes.runtime import RestartRuntime
from plugins.plugin_utils._model.kubelet import FLAGS_FILE
from tests.support.live import wait_for
from tests.support.repairs import CONFIG, NEW, OLD, Repairs, recovering, writing

pytestmark = pytest.mark.slow

KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"
KUBECONFIG = "/etc/kubernetes/kubelet.conf"
DEFAULTS = "/etc/default/kubelet"
UNITS = "/etc/systemd/system"
RESTORED = "Its files, packages and services were restored."

NO_SUCH_ADDRESS = r"""sed -i '/^\[metrics\]/,/^$/s/address = ""/address = "10.77.0.99:1338"/' """
OTHER_CNI = "sed -i 's,/etc/cni/net.d,/etc/cni/none,' "
BAD_RANGE = "echo 'imageGCHighThresholdPercent: 70' >>"
COMMENT = f"sed -i '1i # managed' {FLAGS_FILE}"


def is_ready(lab, name="worker1"):
    return lab.kubectl("get", "node", name, "-o", "jsonpath={.status.conditions[?(@.type=='Ready')].status}") == "True"


def command_line(node):
    return node.sh(f"tr '\\0' ' ' </proc/{node.pid('kubelet')}/cmdline")


@pytest.fixture
def node(cluster):
    with (
        Repairs(cluster).left_as_found("kubelet", KUBELET_CONFIG, KUBECONFIG, FLAGS_FILE, DEFAULTS),
        Repairs(cluster).left_as_found("containerd", "/etc/containerd", "/etc/containerd.old") as node,
    ):
        wait_for("the kubelet", lambda: node.call("_verify.is_healthy", "127.0.0.1", 10248))
        wait_for("a Ready Node", lambda: is_ready(cluster))
        yield node
        node.sh("rm -rf /root/copy /root/dir")


def assert_refused(node, request, path):
    """By the plan, and by the node alone, in check mode and for real."""
    before = node.pid(), node.pid("kubelet"), node.picture("/etc/containerd", FLAGS_FILE)
    assert path in request["unsafe"]
    for check in (True, False):
        reply = node.apply(request | {"unsafe": ""}, check)
        assert (reply["outcome"], path in reply["message"]) == ("refused", True), reply
        assert "`systemctl restart " in reply["message"]
    assert (node.pid(), node.pid("kubelet"), node.picture("/etc/containerd", FLAGS_FILE)) == before


def test_what_kubeadm_and_the_kubelet_write_at_init_and_join_refuses_nothing(new_lab):
    lab = new_lab(init=True)
    for name in ("cp1", "worker1"):
        node = Repairs(lab, name)
        pki = "/var/lib/kubelet/pki/kubelet-client"
        node.sh(f"cp {pki}-current.pem {pki}-2099-01-01-00-00-00.pem; ln -sf {pki}-2099-*.pem {pki}-current.pem")
        reply = node.apply(node.plan(SetPauseImage(NEW), SetKubeletFlags((("v", "2"),))), check=True)
        assert (reply["outcome"], sorted(reply.get("services", ()))) == ("repaired", ["containerd", "kubelet"]), reply


COPY = f"cp -p {CONFIG} /root/copy; {OTHER_CNI} /root/copy"
DROP_IN = f"{UNITS}/containerd.service.d/theirs.conf"
# What is done before the daemon starts, what after it, and the path that is named.
RUNTIME_EDITS = {
    "a-value-that-the-daemon-does-not-tell": ("true", NO_SUCH_ADDRESS + CONFIG, CONFIG),
    "mv": (COPY, f"mv /root/copy {CONFIG}", CONFIG),
    "cp-p": (COPY, f"cp -p /root/copy {CONFIG}", CONFIG),
    "link": (COPY, f"ln -sf /root/copy {CONFIG}", CONFIG),
    "directory": (
        f"cp -a /etc/containerd /root/dir; {NO_SUCH_ADDRESS} /root/dir/config.toml",
        "mv /etc/containerd /etc/containerd.old; mv /root/dir /etc/containerd",
        CONFIG,
    ),
    "removed-import": (
        f"""mkdir /etc/containerd/more; echo 'version = 2' >/etc/containerd/more/a.toml
        sed -i 's,^imports = .*,imports = ["/etc/containerd/more/*.toml"],' {CONFIG}""",
        "rm /etc/containerd/more/a.toml",
        "/etc/containerd/more",
    ),
    "removed-drop-in": (
        f"mkdir -p {UNITS}/containerd.service.d; printf '[Service]\\nNice=1\\n' >{DROP_IN}",
        f"rm {DROP_IN}; systemctl daemon-reload",
        f"{UNITS}/containerd.service.d",
    ),
}


@pytest.mark.parametrize(("first", "edit", "path"), RUNTIME_EDITS.values(), ids=RUNTIME_EDITS)
def test_a_pending_edit_of_the_runtime_refuses_its_restart(node, first, edit, path):
    node.sh(first)
    node.restart()
    node.sh(edit)
    assert_refused(node, node.plan(SetPauseImage(NEW)), path)


def test_another_binary_refuses_the_restart_and_the_same_one_does_not(node):
    binary = node.sh(f"readlink /proc/{node.pid()}/exe")
    node.sh(f"cp -p {binary} /root/copy; cp -p {binary} {binary}.new; mv {binary}.new {binary}")
    try:
        assert node.apply(node.plan(SetPauseImage(NEW)), check=True)["outcome"] == "repaired"
        node.sh(f"echo >>{binary}")
        assert_refused(node, node.plan(SetPauseImage(NEW)), binary)
    finally:
        node.sh(f"mv /root/copy {binary}")


KUBELET_EDITS = {
    "kubeconfig": ("true", f"sed -i 's/:6443/:6444/' {KUBECONFIG}", KUBECONFIG),
    "mv": (
        f"cp {KUBELET_CONFIG} /root/copy; {BAD_RANGE} /root/copy",
        f"mv /root/copy {KUBELET_CONFIG}",
        KUBELET_CONFIG,
    ),
}


@pytest.mark.parametrize(("first", "edit", "path"), KUBELET_EDITS.values(), ids=KUBELET_EDITS)
def test_a_pending_edit_of_the_kubelet_refuses_its_restart(node, first, edit, path):
    node.sh(first)
    node.restart("kubelet")
    node.sh(f"{edit}; {COMMENT}")
    assert_refused(node, node.plan(MendFlagsFile()), path)


def test_a_variable_refuses_the_restart_and_a_comment_does_not(node):
    node.sh(f"{COMMENT}; echo HTTPS_PROXY=http://127.0.0.1:1 >>{DEFAULTS}")
    assert node.repair(MendFlagsFile())["message"].startswith(
        f"Refused: kubelet runs with another HTTPS_PROXY than in {DEFAULTS}"
    )
    node.sh(f"sed -i /HTTPS_PROXY/d {DEFAULTS}")
    reply = node.repair(MendFlagsFile())
    assert (reply["outcome"], reply["warnings"], is_ready(node.lab)) == ("repaired", [], True), reply


def test_neither_a_restore_nor_a_rollback_starts_the_flag_that_a_repair_took_out(node):
    before = command_line(node)
    pending = "KUBELET_EXTRA_ARGS=--max-pods=7\n"
    node.put(DEFAULTS, pending)
    reply = node.repair(writing(DEFAULTS, "KUBELET_EXTRA_ARGS=--feature-gates=NoSuchGate=true\n", "kubelet"))
    assert (reply["outcome"], "NoSuchGate" in reply["message"]) == ("restored", True), reply
    assert (command_line(node), node.lab.read(node.node, DEFAULTS)) == (before, pending)

    assert node.repair(SetKubeletFlags(absent=("max-pods",)))["outcome"] == "repaired"
    reply = node.roll_back()
    assert reply["outcome"] == "repaired", reply
    assert (command_line(node), node.lab.read(node.node, DEFAULTS)) == (before, pending)
    assert "lockstep" not in node.sh("systemctl cat kubelet")


def test_a_kubelet_that_loses_the_api_server_is_restored(node):
    """Its Node says Ready for 40 s more, and this host still reaches the API server with the same kubeconfig."""
    before = command_line(node)
    reply = node.repair(writing(DEFAULTS, "HTTPS_PROXY=http://127.0.0.1:1\n", "kubelet"))
    assert (reply["outcome"], "was not seen Ready" in reply["message"]) == ("restored", True), reply
    assert (command_line(node), is_ready(node.lab), node.journal()) == (before, True, [])


def test_a_host_that_cannot_reach_the_api_server_is_not_restarted(node):
    node.sh(f"sed -i 's/:6443/:6444/' {KUBECONFIG}")
    node.restart("kubelet")
    pid, reply = node.pid(), node.repair(SetPauseImage(NEW))
    assert (reply["outcome"], ":6444" in reply["message"], node.pid()) == ("refused", True, pid), reply


def test_a_failure_of_the_files_as_found_is_explained_and_ends_once_they_are_mended(node):
    node.sh(f"sed -i 's,{OLD},registry.k8s.io/pause:3.9,' {CONFIG}; {NO_SUCH_ADDRESS}{CONFIG}")
    reply = node.repair(RestartRuntime(), SetPauseImage(NEW))
    assert reply["outcome"] == "failed", reply
    assert "cannot assign requested address" in reply["message"]
    assert "the cause lies in the files as they were found" in reply["message"]
    node.sh(f"sed -i 's/10.77.0.99:1338//' {CONFIG}")
    reply = node.repair(recovering)
    assert (reply["outcome"], node.journal(), node.running_image()) == ("repaired", [], "registry.k8s.io/pause:3.9")
    assert node.repair(SetPauseImage(NEW))["outcome"] == "repaired"


def test_a_restore_does_not_set_off_an_edit_that_came_meanwhile(node):
    node.before_start("true")
    assert node.killed(r"os.remove \S+\.old", node.plan(SetPauseImage(NEW)))
    node.put(DROP_IN, "[Service]\nNice=1\n")
    pid, reply = node.pid(), node.roll_back()
    assert (reply["outcome"], DROP_IN in reply["message"], node.pid()) == ("refused", True, pid), reply


def test_a_network_that_the_restart_breaks_stops_the_rollout(cluster, node):
    with Repairs(cluster, "cp1").left_as_found("containerd", CONFIG) as cp:
        back = "[ ! -d /etc/cni/away ] || { rm -rf /etc/cni/net.d; mv /etc/cni/away /etc/cni/net.d; }"
        cp.before_start(f"if grep -q {NEW} {CONFIG}; then mv /etc/cni/net.d /etc/cni/away; else {back}; fi")
        pid = node.pid()
        try:
            run = cluster.playbook("reconcile", lockstep_pause_image=NEW)
        finally:
            cp.sh(back)
        assert (run.status, "NetworkReady=false" in run.output, RESTORED in run.output) == (2, True, True), run.output
        assert (cp.running_image(), is_ready(cluster, "cp1"), node.pid()) == (OLD, True, pid)

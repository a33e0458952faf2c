"""What kubeadm reads in a real cluster. Each fault is planted, and the target's real kubeadm is asked beside us."""

import contextlib
import json
import re

import pytest

from tests.support.live import CACHE

INPUT, JOIN, REMOVED = "kubeadm-input-unreadable", "join-endpoint-unreachable", "api-removed"
KUBECTL = "kubectl --kubeconfig /etc/kubernetes/admin.conf -n kube-system"
ENDPOINT = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint"
IGNORE = "--ignore-preflight-errors=CoreDNSMigration,CoreDNSUnsupportedPlugins"
DIGEST = "sha256:" + "a" * 64
CA_KEY = "/etc/kubernetes/pki/ca.key"


def move_key(old, new):
    patch = json.dumps([{"op": "move", "from": f"/data/{old}", "path": f"/data/{new}"}])
    return f"{KUBECTL} patch configmap coredns --type=json -p '{patch}'"


def other_dns(image, alone=False):
    """A Deployment with no pods that kubeadm takes for CoreDNS, beside the real one or in its place."""
    plant = f"{KUBECTL} create deployment other --image={image} --replicas=0; "
    plant += f"{KUBECTL} label deployment other k8s-app=kube-dns"
    undo = f"{KUBECTL} delete deployment other; {KUBECTL} label deployment coredns k8s-app=kube-dns"
    return plant + (f"; {KUBECTL} label deployment coredns k8s-app-" if alone else ""), undo


def annotate(value):
    change = f"{KUBECTL} annotate --overwrite pod kube-apiserver-cp1 {ENDPOINT}"
    return (
        change + value,
        f"{change}=$(sed -n 's/.*advertise-address.endpoint: //p' /etc/kubernetes/manifests/kube-apiserver.yaml)",
    )


def ca_key(script):
    return f"cp -a {CA_KEY} /root/ca.key; {script}", f"mv /root/ca.key {CA_KEY}"


# How to plant and undo it, our words, and the real kubeadm's. None: both stay quiet.
CASES = {
    "no-corefile": ((move_key("Corefile", "X"), move_key("X", "Corefile")), "no key Corefile", "unable to find"),
    "two-deployments": (other_dns("coredns:v1.12.0"), "more than one Deployment", "multiple DNS addon"),
    "digest": (other_dns(f"coredns@{DIGEST}", alone=True), "has no tag", "start version '' not supported"),
    "tag-and-digest": (other_dns(f"coredns:v1.12.0@{DIGEST}", alone=True), None, None),
    "no-annotation": (annotate("-"), "lacks the annotation", "could not retrieve API endpoints"),
    "broken-key": (ca_key(f"echo text >{CA_KEY}"), "holds no key", "ca.key"),
    "other-key": (ca_key(f"cp /etc/kubernetes/pki/sa.key {CA_KEY}"), "does not belong", "doesn't match"),
    "external-ca": (ca_key(f"rm {CA_KEY}"), None, None),
}


@contextlib.contextmanager
def planted(lab, plant, undo):
    lab.run("cp1", plant)
    try:
        yield
    finally:
        lab.run("cp1", undo)


def said(lab, check, hosts=("cp1",), **options):
    return [f"{one.severity}: {one.summary}" for one in lab.verdicts([check], hosts, **options)[check]]


@pytest.fixture(scope="module")
def kubeadm(cluster):
    """The errors of the target's kubeadm, in a dry run of the upgrade and in renewing a certificate in a copy."""
    [package] = CACHE.glob("kubernetes/1.34.3/kubeadm_*.deb")
    config = {"apiVersion": "kubeadm.k8s.io/v1beta4", "kind": "UpgradeConfiguration"}
    config |= {"timeouts": {"kubernetesAPICall": "5s"}, "apply": {"ignorePreflightErrors": ["CreateJob"]}}
    script = """cd /root/next; rm -rf pki; mkdir -p dry; cp -a /etc/kubernetes/pki .
        export KUBEADM_UPGRADE_DRYRUN_DIR=/root/next/dry
        usr/bin/kubeadm upgrade apply v1.34.3 --dry-run --yes --config config.yaml
        usr/bin/kubeadm certs renew apiserver --cert-dir /root/next/pki"""

    def errors():
        done = cluster.attempt("cp1", script)
        return done.stderr if done.returncode else None

    with cluster.preserved("cp1", "/root/next"):
        cluster.put("cp1", "/root/next/kubeadm.deb", package.read_bytes())
        cluster.put("cp1", "/root/next/config.yaml", json.dumps(config))
        cluster.run("cp1", "cd /root/next && dpkg-deb -x kubeadm.deb .")
        yield errors


def test_a_healthy_cluster_answers_all_and_is_quiet(cluster):
    assert cluster.verdicts([INPUT, JOIN, REMOVED]) == {INPUT: [], JOIN: [], REMOVED: []}


@pytest.mark.slow
@pytest.mark.parametrize(("scripts", "ours", "kubeadms"), CASES.values(), ids=CASES)
def test_we_block_where_kubeadm_stops(cluster, kubeadm, scripts, ours, kubeadms):
    with planted(cluster, *scripts):
        found, errors = said(cluster, INPUT), kubeadm()
    if ours is None:
        assert (found, errors) == ([], None)
    else:
        assert [one.startswith("blocker") and ours in one for one in found] == [True], found
        assert kubeadms in errors


@pytest.mark.slow
def test_coredns_blocks_until_kubeadm_both_ignores_it_and_leaves_it_alone(cluster):
    with planted(cluster, *CASES["two-deployments"][0]):
        assert said(cluster, INPUT, kubeadm_options=IGNORE)
        assert not said(cluster, INPUT, kubeadm_options=f"{IGNORE} --skip-phases=addon/coredns")


@pytest.mark.slow
def test_a_mirror_pod_that_comes_late_is_waited_for(cluster):
    refuse = f"{KUBECTL} create quota none --hard=pods=0; sleep 2; {KUBECTL} delete pod kube-apiserver-cp1; sleep 5"
    with planted(cluster, refuse, f"{KUBECTL} delete quota none"):
        pass
    assert cluster.attempt("cp1", f"{KUBECTL} get pod kube-apiserver-cp1").returncode != 0
    assert said(cluster, INPUT) == []


def test_an_annotation_with_an_old_address_blocks(cluster):
    with planted(cluster, *annotate("=192.0.2.1:6443")):
        [one] = cluster.verdicts([INPUT])[INPUT]
    assert (one.severity, one.found, one.source.file) == (
        "blocker",
        "192.0.2.1",
        "/etc/kubernetes/manifests/kube-apiserver.yaml",
    )


def replaced(namespace, name, old, new):
    edit = (
        f"{KUBECTL} -n {namespace} get configmap {name} -o json | sed 's|%s|%s|' | {KUBECTL} -n {namespace} replace -f-"
    )
    return edit % (old, new), edit % (new, old)


STALE_SERVER = replaced("kube-public", "cluster-info", ":6443", ":6444")
DEAD_ENDPOINT = replaced("kube-system", "kubeadm-config", ":6443", ":6444")


@pytest.mark.parametrize(
    ("scripts", "words"), [(STALE_SERVER, "cluster-info"), (DEAD_ENDPOINT, "controlPlaneEndpoint")]
)
def test_a_dead_address_is_a_warning_while_no_host_is_to_join(cluster, scripts, words):
    with planted(cluster, *scripts):
        [found] = said(cluster, JOIN)
    assert re.fullmatch(f"warning: .*:6444, .*{words}.*", found)


@pytest.mark.slow
def test_a_host_that_is_to_join_tries_the_addresses_itself(new_lab):
    lab, hosts = new_lab(), ("cp1", "worker1")
    lab.lab("init")
    join = lab.run("cp1", "kubeadm token create --print-join-command").replace("join", "join phase preflight", 1)
    join = f"timeout 20 {join.strip()} --ignore-preflight-errors=all"
    assert said(lab, JOIN, hosts) == []
    assert lab.attempt("worker1", join).returncode == 0
    with planted(lab, *STALE_SERVER):
        [one] = lab.verdicts([JOIN], hosts)[JOIN]
        assert lab.attempt("worker1", join).returncode != 0
    assert (one.severity, one.hosts, one.object) == ("blocker", ("worker1",), "ConfigMap kube-public/cluster-info")
    lab.run("worker1", "iptables -I OUTPUT -d cp1 -p tcp --dport 6443 -j REJECT --reject-with tcp-reset")
    [found] = said(lab, JOIN, hosts)
    assert re.fullmatch("blocker: .*where `kubeadm join` begins", found)

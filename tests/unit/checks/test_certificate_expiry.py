import pytest

from tests.support.clusters import API_SERVER, KUBELET_CONF, ROTATED, certificate, diagnostics, kubeconfig_with
from tests.support.trees import control_plane, tree

CHECK = "certificate-expiry"
PKI = "/etc/kubernetes/pki"
EXPIRED = certificate(days=-1)
NODE = "system:node:worker-1"


@pytest.mark.parametrize(("days", "expected"), [(-1, ["blocker"]), (1, ["warning"]), (29, ["warning"]), (31, [])])
def test_thirty_days_of_notice(tmp_path, days, expected):
    host = control_plane(tmp_path, files={f"{PKI}/apiserver.crt": certificate(days=days)})
    assert [diagnostic.severity for diagnostic in diagnostics(CHECK, host)] == expected


@pytest.mark.parametrize(
    ("path", "content", "blocks_restart_of"),
    [
        (f"{PKI}/etcd/peer.crt", EXPIRED, None),
        (f"{PKI}/etcd/ca.crt", EXPIRED, None),
        (f"{PKI}/apiserver-etcd-client.crt", EXPIRED, None),
        ("/etc/kubernetes/ssl/front-proxy-client.crt", EXPIRED, None),
        ("/etc/kubernetes/admin.conf", kubeconfig_with(EXPIRED), None),
        ("/etc/kubernetes/scheduler.conf", kubeconfig_with(EXPIRED), None),
        (f"{PKI}/ca.crt", EXPIRED, "kubelet"),
        (KUBELET_CONF, kubeconfig_with(EXPIRED), "kubelet"),
        (ROTATED, EXPIRED, "kubelet"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_each_certificate_in_use(tmp_path, path, content, blocks_restart_of):
    [diagnostic] = diagnostics(CHECK, control_plane(tmp_path, files={path: content}))
    assert (diagnostic.severity, diagnostic.source.file, diagnostic.blocks_restart_of) == (
        "blocker",
        path,
        blocks_restart_of,
    )


def test_the_emergency_login_alone_stops_no_upgrade(tmp_path):
    host = control_plane(tmp_path, files={"/etc/kubernetes/super-admin.conf": kubeconfig_with(EXPIRED)})
    assert [diagnostic.severity for diagnostic in diagnostics(CHECK, host)] == ["warning"]


def test_a_file_that_only_a_flag_names(tmp_path):
    files = {API_SERVER: {f"{PKI}/apiserver-etcd-client.crt": "/etc/ssl/etcd/n.pem"}, "/etc/ssl/etcd/n.pem": EXPIRED}
    [diagnostic] = diagnostics(CHECK, control_plane(tmp_path, files=files))
    assert diagnostic.source.file == "/etc/ssl/etcd/n.pem"


def test_those_that_expire_together_are_one_finding(tmp_path):
    files = {f"{PKI}/apiserver.crt": EXPIRED, f"{PKI}/etcd/server.crt": EXPIRED}
    [diagnostic] = diagnostics(CHECK, control_plane(tmp_path, files=files))
    assert "apiserver.crt" in diagnostic.summary
    assert "etcd/server.crt" in diagnostic.summary


def test_what_nothing_uses_is_quiet(tmp_path):
    unused = {f"{PKI}/apiserver-old.crt": EXPIRED, "/var/lib/kubelet/pki/kubelet-client-2020.pem": EXPIRED}
    copied = {"/etc/kubernetes/admin.conf": kubeconfig_with(EXPIRED), "/var/lib/kubelet/pki/kubelet.crt": EXPIRED}
    bundle = {f"{PKI}/front-proxy-ca.crt": EXPIRED + certificate()}
    assert diagnostics(CHECK, control_plane(tmp_path, files=unused | bundle), tree(tmp_path, files=copied)) == []


@pytest.mark.parametrize(("age", "days", "fires"), [(2, 5, False), (6.5, 0.5, True), (345, 20, True)])
def test_a_kubelet_certificate_counts_once_its_rotation_is_overdue(tmp_path, age, days, fires):
    assert bool(diagnostics(CHECK, tree(tmp_path, files={ROTATED: certificate(NODE, days, age)}))) == fires


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (ROTATED, ""),
        (ROTATED, "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"),
        (KUBELET_CONF, "a: ["),
        (KUBELET_CONF, "current-context: gone\n"),
    ],
)
def test_what_cannot_be_read_is_unknown(tmp_path, path, content):
    [diagnostic] = diagnostics(CHECK, tree(tmp_path, files={path: content}))
    assert (diagnostic.severity, diagnostic.source.file, diagnostic.blocks_restart_of) == ("unknown", path, "kubelet")

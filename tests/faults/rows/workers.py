# SPDX-License-Identifier: GPL-3.0-or-later
"""Faults in a worker's kubelet and container runtime."""

from tests.faults.fault import Fault, kubelet_flag, stored
from tests.faults.scenes import ANNOTATE, NODE, RESTART


def _containerd(old, new):
    return f"grep '{old}' /etc/containerd/config.toml; sed -i 's/{old}/{new}/' /etc/containerd/config.toml"


_RESTART = "; systemctl restart kubelet"
_BREAK_HOSTS_FILE = """
mkdir -p /etc/containerd/certs.d/registry.k8s.io
echo '[host."https://mirror.lab]' >/etc/containerd/certs.d/registry.k8s.io/hosts.toml
"""
_ETCD_DROP_IN = """
mkdir -p /etc/systemd/system/kubelet.service.d
cat >/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf <<END
[Service]
ExecStart=
ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
Restart=always
END
"""

# fmt: off
ROWS = (
    Fault("kubelet-flag", "kubelet-flag-removed", NODE, "The kubelet has `--register-schedulable`.",
          kubelet_flag("--register-schedulable=true") + _RESTART),
    Fault("kubelet-gate", "feature-gate-removed", NODE, "The kubelet sets the gate `DevicePluginCDIDevices`.",
          kubelet_flag("--feature-gates=DevicePluginCDIDevices=true") + _RESTART),
    Fault("misspelt-gate", "feature-gate-removed", NODE, "The kubelet sets a gate that no release has.",
          kubelet_flag("--feature-gates=RotateKubeletServerCertificates=true")),
    Fault("missing-client-ca", "path-missing", NODE, "The kubelet's `--client-ca-file` does not exist.",
          kubelet_flag("--client-ca-file=/etc/kubernetes/pki/clients.crt")),
    Fault("cpu-checkpoint", "kubelet-checkpoint-invalid", NODE, "The CPU policy has changed to `static`.",
          kubelet_flag("--cpu-manager-policy=static --reserved-cpus=0")),
    Fault("mistyped-flag", "kubelet-args-invalid", NODE, "The kubelet has `--max-pods=many`.",
          kubelet_flag("--max-pods=many")),
    Fault("cgroup-v1", "host-unsupported", NODE, "The kubelet has `--fail-cgroupv1` on a cgroup v1 host.",
          kubelet_flag("--fail-cgroupv1=true")),
    Fault("stored-cgroup-v1", "host-unsupported", NODE, "The kubelets' stored config has `failCgroupV1: true`.",
          **stored("kubelet-config", "failSwapOn: false", r"failCgroupV1: true\\nfailSwapOn: false")),
    Fault("flags-comment", "kubeadm-flags-unreadable", NODE, "`kubeadm-flags.env` begins with a comment.",
          "sed -i '1i# Managed by hand' /var/lib/kubelet/kubeadm-flags.env"),
    Fault("stale-socket", None, NODE, "The Node's annotation names cri-dockerd's socket.",
          ANNOTATE.format("cri-dockerd.sock")),
    Fault("renamed-host", "node-name-mismatch", NODE, "The hostname has changed.",
          "hostname renamed", "hostname worker1"),
    Fault("etcd-drop-in", "kubelet-unit-overridden", NODE, "`20-etcd-service-manager.conf` is left over.",
          _ETCD_DROP_IN),
    Fault("healthy-worker", None, NODE, "Nothing."),

    Fault("broken-toml", "runtime-config-invalid", RESTART, "A string in `config.toml` lacks its closing quote.",
          _containerd('snapshotter = "overlayfs"', 'snapshotter = "overlayfs')),
    Fault("cri-off", "runtime-cri-disabled", RESTART, "`disabled_plugins` lists CRI.",
          _containerd("^disabled_plugins = .*", 'disabled_plugins = ["io.containerd.grpc.v1.cri"]')),
    Fault("missing-sandbox", "pause-image-unavailable", RESTART, "containerd's pause image does not exist.",
          _containerd("pause:3.10", "pause:3.0")),
    Fault("dropped-hosts-toml", None, RESTART, "A mirror's `hosts.toml` lacks a closing quote.",
          _BREAK_HOSTS_FILE + _containerd('config_path = ""', r'config_path = "\/etc\/containerd\/certs.d"'),
          "rm -r /etc/containerd/certs.d/registry.k8s.io"),
    Fault("healthy-restart", None, RESTART, "Nothing."),
    Fault("runtime-cgroupfs", "cgroup-driver-mismatch", RESTART, "containerd uses cgroupfs, the kubelet systemd.",
          _containerd("SystemdCgroup = true", "SystemdCgroup = false"),
          blocked_anyway="Kubernetes does not support drivers that differ. The lab has cgroup v1, where a pod starts; "
                         "on cgroup v2, pods are reported to restart every few minutes"),
    Fault("kubelet-cgroupfs", "cgroup-driver-mismatch", RESTART, "The kubelet uses cgroupfs, containerd systemd.",
          kubelet_flag("--cgroup-driver=cgroupfs")),
    Fault("stored-cgroupfs", "cgroup-driver-mismatch", NODE, "The stored kubelet config names cgroupfs.",
          **stored("kubelet-config", "cgroupDriver: systemd", "cgroupDriver: cgroupfs")),
)
# fmt: on

# SPDX-License-Identifier: GPL-3.0-or-later
"""The names and words that secrets.py knows to be harmless. One that is missing here is only masked needlessly."""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Flags, config keys and variables whose values are free text and no credentials. camelCase and snake_case keys are
# spelled as flags are. A setting that takes a number, a boolean, a duration, an IP address or a URL needs no entry.
NAMES = _words("""
    address admission-control advertise-address allowed-unsafe-sysctls api-audiences api-version arch architectures
    audit-log-format audit-log-mode audit-log-path audit-log-version audit-webhook-mode audit-webhook-version
    authentication-token-webhook-version authorization-always-allow-paths authorization-mode
    authorization-webhook-version auto-compaction-mode bind-address cgroup-driver cgroup-manager cgroup-root
    cidr-allocator-type cipher-suites cloud-provider cluster-dns cluster-domain cluster-name conmon-cgroup
    container-manager container-runtime container-runtime-endpoint containerd containerd-namespace
    control-plane-endpoint controllers cpu-manager-policy cpu-manager-policy-options cri-socket default-runtime-name
    disable-admission-plugins disabled-metrics disabled-plugins dns-mode docker-endpoint effect emulated-version
    enable-admission-plugins endpoint-reconciler-type enforce-node-allocatable etcd-deployment-type etcd-prefix
    eviction-hard eviction-minimum-reclaim eviction-soft eviction-soft-grace-period exclude excludepkgs exec-opt
    exec-opts external-hostname feature-gates format hairpin-mode healthz-bind-address hostname-override
    ignore-preflight-errors image image-repository image-service-endpoint image-tag imports initial-cluster
    initial-cluster-state kind kube-api-content-type kube-reserved kube-reserved-cgroup kubelet-cgroups
    kubelet-preferred-address-types kubernetes-version leader-elect-resource-lock leader-elect-resource-name
    leader-elect-resource-namespace limit log-level logger logging-format memory-manager-policy metrics mode name
    namespace network-plugin node-ip node-labels node-name oidc-client-id oidc-groups-claim oidc-groups-prefix
    oidc-signing-algs oidc-username-claim oidc-username-prefix pause-image pod-infra-container-image qos-reserved
    register-with-taints requestheader-allowed-names requestheader-extra-headers-prefix requestheader-group-headers
    requestheader-uid-headers requestheader-username-headers required-plugins reserved-cpus reserved-memory
    reserved-system-cpus resolv-conf runtime-cgroups runtime-config runtime-type sandbox sandbox-image scheduler-name
    service-account-issuer service-node-port-range signed-by skip-phases snapshotter stderrthreshold storage-backend
    storage-media-type swap-behavior system-cgroups system-reserved system-reserved-cgroup tags tls-cipher-suites
    tls-min-version tls-sni-cert-key topology-manager-policy topology-manager-policy-options topology-manager-scope
    vmodule watch-cache-sizes
""")

# What the host names and paths of registries, package sources and API servers are made of.
URL_WORDS = _words("""
    aarch addons amazonaws amd amd64 api apis apiserver apps apt archive arm artifactory artifacts auth basearch blobs
    bookworm bullseye cache cdn centos cloud cluster com configmaps containerd content control controller core coredns
    corp cri crio deb debian default dev dists dkr docker download ecr etcd example fedora focal gcr ghcr google gpg
    harbor healthz home images index inrelease int internal isv jammy k8s keys kube kubeadm kubectl kubelet kubernetes
    lab leases library linux livez local localhost main manager manifests master metalink mirror mirrorlist mirrors
    namespaces net nexus noble node nodes oauth oidc opensuse org packages pause pkg pkgs plane pods pool ppc64le
    prerelease prod proxy pub public quay readyz registry release releases releasever remote repo repodata repomd repos
    repositories repository rhel rpm s390x scheduler secrets server sha stable staging static storage svc system test
    token trixie ubuntu updates version worker www x86 xenial xml yum key
""")

# Keys of unit files, package sources and the like. A diff shows them, and their values by shape.
KEYS = _words("""
    after ansible-connection ansible-host ansible-port access-ip baseurl before components description dns documentation
    enabled environment environment-file etcd exec-start exec-start-pre extra-args gpgcheck gpgkey ip kubelet-extra-args
    metalink mirrorlist repo-gpgcheck requires restart restart-sec start-limit-interval suites systemd-cgroup type types
    uris value version wanted-by wants working-directory
""")

# Words that stand alone in those files.
BARE_WORDS = _words("""
    / Install Service Unit always containerd cri crio crio.image crio.runtime deb deb-src options pinned_images plugins
    runc runtimes cri-tools kubeadm kubectl kubelet kubernetes-cni kubernetes-xenial main stable
""")

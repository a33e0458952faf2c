---
minor_changes:
  - >-
    audit - ``kubeadm-input-unreadable`` finds a mirror pod without kubeadm's annotation, CoreDNS objects from which kubeadm cannot
    read a version or a Corefile, and a CA key that cannot be used.
  - >-
    audit - ``join-endpoint-unreachable`` follows ``cluster-info`` and ``controlPlaneEndpoint`` from each host that has not joined.
  - >-
    audit - ``api-removed`` warns of clients that still call an API that the target drops, from each API server's own metrics.

---
minor_changes:
  - audit - A ``hosts.toml`` that containerd would drop is a warning, by the rules of the installed and the target release.
    If an image cannot be pulled without it, the finding about that image names the file and line.
  - audit - ``runtime-config-invalid`` covers what CRI-O refuses in ``registries.conf`` and its drop-ins, what Docker
    refuses in ``daemon.json``, and a snapshotter that containerd lacks. No repair restarts a runtime with such a file.
  - audit - A containerd runtime other than the default one is a warning if containerd 2 lacks its shim.
  - audit - ``insecure_registries`` is a warning on CRI-O 1.35, which ignores it. containerd's deprecated
    ``registry.mirrors`` and ``registry.configs.*.tls`` are info while they work.
  - audit - ``cluster-unhealthy`` warns of a kube-proxy or CoreDNS pod that keeps crashing or gets no network.
bugfixes:
  - audit - A worker's images are probed through sealos' image-cri-shim, as its kubelet pulls them.
  - audit - Before CRI-O 1.35, networks in ``insecure_registries`` and loopback addresses count as insecure in the probe.
  - audit - Under dockershim, the kubelet's built-in pause image is not needed on a host that has yet to join.
  - audit - A finding about a containerd setting in the wrong table names the key and the table.
  - reconcile - Where a containerd drop-in repeats the main file's pause image, as NVIDIA's does, both are changed.

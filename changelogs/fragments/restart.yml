---
breaking_changes:
  - >-
    A service is not restarted while any file that it loads has changed since it started, even by ``touch`` or
    ``chmod``. Run ``reconcile --check`` first. Where it names such a file, look over the change and restart that
    service yourself.
  - >-
    After a restart, every repair, rollback, module and upgrade step waits for new evidence that the Node is Ready, and
    restores the host without it. Allow about 20 s more for each host.
  - >-
    A host whose running kubelet's kubeconfig does not reach the API server is not restarted. Make the API server
    reachable from it first.
  - >-
    No service of a control plane or etcd host is restarted, and no package changed there, while another etcd member
    is unhealthy. Repair or remove that member first.
bugfixes:
  - >-
    A restart no longer puts into effect an edit that came by ``mv``, ``cp -p``, ``rsync -a`` or a swapped link or
    directory, an edit of the kubelet's kubeconfig, a containerd setting that the daemon does not report, a removed
    drop-in, or another binary.
  - A restore or a rollback no longer starts the kubelet with a flag that was in its files and never in effect.
  - A Ready condition from before the restart no longer lets a run go on to the next host.
  - >-
    A service that fails to start is reported with its own reason. Once its files are mended, ``reconcile`` and
    ``rollback`` go on, and no journal has to be removed by hand.
  - With cri-dockerd, an edit of ``daemon.json`` that Docker has not loaded is reported as ``runtime-restart-pending``.
  - A file with ``client-key-data`` and a long run of spaces no longer stalls the audit.

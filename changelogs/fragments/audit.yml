---
breaking_changes:
  - >-
    audit - With a target, ``config-drift`` blocks on every flag, volume or other setting that the upgrade would lose,
    under kubespray too. Log levels and settings that the target has dropped are exempt. Record each setting as the
    finding says, or waive the check where you mean to lose it.
  - >-
    audit - A kubeadm patch counts only if the host's own ``kubeadm upgrade`` is given it, and it writes exactly the
    host's present value. In an UpgradeConfiguration, set ``apply.patches`` for the first control plane and
    ``node.patches`` for the others.
  - >-
    audit - The new check ``kubeadm-arguments-invalid`` blocks on arguments that kubeadm would refuse, and on a config
    file or patches directory that a host lacks. Copy it to the host, or set the variable only for the hosts that have
    it. Unset a ``lockstep_kubeadm_config`` whose file is gone.
  - >-
    audit - ``cluster-unhealthy`` blocks on an etcd member that is down or never started. No control-plane or etcd host
    is restarted, or has a package changed, while another member is unhealthy. Bring the member back, or run ``etcdctl
    member remove``. These hosts must reach every member's client URL.
  - >-
    audit - The new check ``disk-space`` blocks an upgrade whose packages, images and copy of etcd do not fit above the
    kubelet's eviction threshold. Free the space that the finding names, such as old ``kubeadm-backup-*`` directories in
    ``/etc/kubernetes/tmp``.
  - >-
    audit - The new check ``node-name-duplicate`` blocks on two hosts that have a certificate for one Node. Reset the
    wrong one.
  - >-
    audit - A Node whose host was not read counts for ``kubelet-too-old`` and ``kubelet-too-new``. Upgrade its kubelet,
    delete the Node if it is gone, or waive the check with the Node's name in ``hosts``.
  - >-
    audit - A target is unknown, and no longer ready, if the cluster's version cannot be read, as with workers under
    ``lockstep_root`` or hosts that have not joined. Include a control-plane host. Live workers that have joined ask the
    API server, and need no change.
  - >-
    audit - A host that runs etcd as a static pod and has not joined has the role ``etcd``, whatever its groups. If it
    is to become a control plane, set ``lockstep_role=control_plane`` on it.
  - >-
    audit - A misspelt variable, such as ``lockstep_target_verison`` or ``lockstep_target``, stops the run. Correct it,
    or rename it if it is your own.
  - >-
    audit - In a waiver's ``hosts``, ``worker-[10:13]`` is a range, and a name that is both a host's and a group's means
    the host. An empty list, ``!``, ``&``, ``~`` and ``[10-13]`` are errors. Name the hosts, or leave ``hosts`` out to
    mean all.
bugfixes:
  - >-
    audit - A host that the inventory lists under two names is judged, repaired and upgraded once.
  - >-
    audit - An audit no longer starts a stopped runtime through its systemd socket.
  - >-
    audit - With cri-dockerd, an edit of ``daemon.json`` that Docker has not loaded is reported as
    ``runtime-restart-pending``.
  - >-
    audit - The advice to delete a control-plane Node says to remove its etcd member first.
  - >-
    audit - The roles accept ``lockstep_versions`` and ``lockstep_registry_auth`` as YAML in a string.
  - >-
    audit - The options of ``fleet_audit`` win over the inventory, and its waivers may name groups.
  - >-
    audit - YAML aliases, very long paths or lists, looping links and long runs of spaces in a node's files no longer
    stall a run.

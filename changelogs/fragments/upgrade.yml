---
breaking_changes:
  - >-
    upgrade - An UpgradeConfiguration in ``lockstep_kubeadm_config`` is passed to kubeadm as ``--config``. Move
    ``--patches``, ``--etcd-upgrade`` and the other flags that kubeadm refuses beside it from
    ``lockstep_kubeadm_options`` into that file.
  - >-
    upgrade - ``lockstep_drain_options`` and ``lockstep_drain_timeout`` are those of the drained host. If you set them
    only on the inventory's first host, move them to a group of all nodes.
minor_changes:
  - >-
    upgrade - After each control plane, ``kubeadm_upgrade`` verifies that no setting was lost and that Secrets can be
    read. It puts a lost setting back, names it and the old manifest, and stops.
  - >-
    upgrade - The tags ``lockstep_repair``, ``lockstep_control_plane`` and ``lockstep_kubelet`` select the parts of an
    upgrade.
bugfixes:
  - >-
    upgrade - The audit judges exactly the arguments, config file and patches that kubeadm gets. It used to count on
    patches that kubeadm never got, so an upgrade could drop the encryption of Secrets.
  - >-
    upgrade - ``/var/lib/lockstep/upgrade.log`` is written while kubeadm runs, and kubeadm's reason for failing is
    quoted whole. If kubeadm fails before it changes etcd, its partial copy of etcd is removed.
  - >-
    upgrade - The package manager's lock, the check for free space and all downloads come before the drain.
  - >-
    upgrade - An interrupted drain stops and lifts its own cordon. A blocked drain leaves the cordon of a half-upgraded
    node. A drain that kubectl refuses names ``lockstep_drain_options``.

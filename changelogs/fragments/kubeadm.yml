---
breaking_changes:
  - Given a target, ``config-drift`` is a blocker for every flag, volume or other setting that the upgrade would lose, under
    kubespray too, unless it only sets how much is logged or the target no longer has it. Record each setting as the finding
    says, or waive the check for the hosts where the loss is meant.
  - A patch counts only if the host's own ``kubeadm upgrade`` is given it, and it writes the very value that the host has. In an
    UpgradeConfiguration, set ``apply.patches`` for the first control plane and ``node.patches`` for the others.
  - An UpgradeConfiguration in ``lockstep_kubeadm_config`` is passed to kubeadm as ``--config``. Move ``--patches``,
    ``--etcd-upgrade`` and the other flags that kubeadm refuses beside it from ``lockstep_kubeadm_options`` into that file.
  - The new check ``kubeadm-arguments-invalid`` blocks arguments that kubeadm would refuse, and a config file or patches directory
    that a host lacks. Copy them to the host, or set the variable only for the hosts that have them. Unset a
    ``lockstep_kubeadm_config`` that names a file which no host has any more.
minor_changes:
  - After each control plane, ``kubeadm_upgrade`` verifies that no setting was lost and that Secrets can be read. It puts a lost
    setting back into the new manifest, names it and the old manifest, and stops.
  - "``/var/lib/lockstep/upgrade.log`` is written while kubeadm runs."
bugfixes:
  - The audit counted on the patches of ``lockstep_kubeadm_config`` although kubeadm never got them, so an upgrade could drop the
    encryption of Secrets.
  - The audit reads a ``--config`` in ``lockstep_kubeadm_options``, and ``--patches`` in ``lockstep_kubeadm_apply_options``.
  - kubeadm's reason for failing is quoted whole, also when the log's disk is full.
  - When kubeadm fails before it has changed etcd, its partial copy of etcd's data is removed.

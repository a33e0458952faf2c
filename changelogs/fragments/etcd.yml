---
breaking_changes:
  - >-
    etcd - ``kubeadm_upgrade`` saves a snapshot of etcd in ``/var/lib/lockstep/snapshots`` before the first control
    plane, and ``disk-space`` requires room for it. Set ``lockstep_etcd_snapshot_dir`` to move it, or
    ``lockstep_etcd_snapshot=false`` to go without.
minor_changes:
  - >-
    etcd - The role and the playbook ``etcd_snapshot`` save a verified snapshot ahead of kubespray, and ``docs/etcd.md``
    gives the restore.
  - >-
    etcd - The new checks ``etcd-alarm``, ``etcd-quota`` and ``etcd-version`` judge a stacked or an external etcd. The
    upgrade asks for alarms and the quota again before each control plane.

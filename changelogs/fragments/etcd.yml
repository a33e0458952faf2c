breaking_changes:
  - >-
    ``cluster-unhealthy`` blocks on an etcd member that is down or never started, by etcd's own member list, and no
    repair or upgrade restarts a control plane or etcd host while another member is unhealthy. Bring the member back, or
    remove it with ``etcdctl member remove``. Each of these hosts must reach every member's client URL.
  - >-
    The new check ``disk-space`` blocks an upgrade whose copy of etcd, packages and images do not fit with room to spare
    above the kubelet's eviction threshold. Free the space that the finding names, such as old ``kubeadm-backup-*``
    directories in ``/etc/kubernetes/tmp``.
  - >-
    A host that runs etcd as a static pod and has not joined has the role ``etcd``, even in a group such as ``masters``.
    If it is about to become a control plane, set ``lockstep_role`` to ``control_plane`` on it.
bugfixes:
  - The advice to delete a control-plane Node that is gone now says to remove its etcd member first.

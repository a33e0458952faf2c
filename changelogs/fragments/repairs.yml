---
breaking_changes:
  - >-
    ``reconcile`` removes a kubelet flag or feature gate only if the target refuses it, and no longer one that only a
    later minor refuses. To have it removed ahead of an upgrade, set ``lockstep_target_version`` to that upgrade's version.
  - >-
    A pause image that has a digest, or whose repository is neither the cluster's nor one of Kubernetes' own, is no longer
    replaced. To replace it, set ``lockstep_pause_image`` or ``lockstep_image_repository``.
  - >-
    Without a target, a pause tag that is newer than kubeadm's stays. To take it back, set ``lockstep_target_version``.
  - >-
    A kubelet that runs static pods and has not joined keeps its drop-in, and ``kubelet-unit-overridden`` is an info there.
    If such a host is to join, set ``lockstep_role`` on it to get the blocker, and remove the drop-in by hand.
  - >-
    Files under ``/usr`` and ``/lib`` are overridden by a drop-in or a copy under ``/etc``, and never edited. If an earlier
    release edited such a file, run ``reconcile`` again after the next update of its package. Where a repair is refused
    for such a file, put a copy under ``/etc`` to use in its place.
  - >-
    The kubelet's ``--register-schedulable=false`` is no longer removed. Replace it with a taint in ``registerWithTaints``.
bugfixes:
  - An audit no longer starts a stopped Docker, cri-dockerd, containerd or CRI-O through its systemd socket.
  - A removed kubelet flag that has a new name, such as ``--experimental-kernel-memcg-notification``, is renamed and keeps its value.
  - Removing a locked feature gate leaves the places that give it the allowed value.
  - >-
    A kubelet drop-in keeps a ``Restart=`` policy of its own, and is left alone where kubeadm's arguments would stop a
    static pod, or change a working CRI socket or cgroup driver.
  - >-
    Moving the kubelet to another CRI socket moves an image service endpoint that named the old one. An unusual socket that
    kubeadm has on record too is not moved while it is down.

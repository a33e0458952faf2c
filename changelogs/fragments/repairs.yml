---
breaking_changes:
  - >-
    repairs - A service is not restarted if any file that it loads has changed since it started, even by ``mv``, ``cp
    -p``, ``touch`` or ``chmod``. Run ``reconcile --check`` first. Where it names such a file, review the change and
    restart the service yourself.
  - >-
    repairs - After every restart, the Node must be seen Ready anew, or the host is restored. Allow about 20 s more for
    each host. A host whose running kubelet cannot reach the API server is not restarted, so restore that connection
    first.
  - >-
    repairs - ``reconcile`` removes a kubelet flag or feature gate only if the target refuses it. To remove one before
    an upgrade, set ``lockstep_target_version``.
  - >-
    repairs - The kubelet's ``--register-schedulable=false`` is no longer removed. Replace it with a taint in
    ``registerWithTaints``.
  - >-
    repairs - A pause image stays if it has a digest, or comes from a repository that is neither the cluster's nor
    Kubernetes' own. To replace it, set ``lockstep_pause_image`` or ``lockstep_image_repository``. Without a target, a
    tag newer than kubeadm's stays too: set ``lockstep_target_version`` to replace it.
  - >-
    repairs - A kubelet that runs static pods and has not joined keeps its drop-in, and ``kubelet-unit-overridden`` is
    only info there. If the host is to join, set ``lockstep_role`` on it, and remove the drop-in by hand.
  - >-
    repairs - Files under ``/usr`` and ``/lib`` are overridden from ``/etc``, and never edited. If an earlier release
    edited one, run ``reconcile`` again after its package's next update. If the repair is refused, use a copy under
    ``/etc`` in the file's place.
  - >-
    repairs - A cluster-wide finding that is waived for some of its hosts is not repaired. Remove the waiver to have it
    repaired.
  - >-
    repairs - A package change no longer refreshes the node's own package lists. Run ``apt-get update`` before you
    install from the new source by hand.
  - >-
    repairs - ``rollback`` undoes the last run that changed any host of the play, and no longer each host's own last
    run. It changes nothing while a host cannot be read. Use ``--limit`` to leave such a host out, or to undo an older
    run on hosts that the last one did not change.
minor_changes:
  - >-
    repairs - The modules that change a node have the option ``fail_on_refusal``.
bugfixes:
  - >-
    repairs - Check mode and the upgrade's gate see the faults that a repair would uncover.
  - >-
    repairs - A repair can read the files that it brings into effect, such as those of ``--config-dir``.
  - >-
    repairs - A restore or a rollback no longer starts the kubelet with a flag that was in its files but never in
    effect.
  - >-
    repairs - A service that fails to start is reported with its own reason. Once its files are mended, ``reconcile``
    and ``rollback`` go on.
  - >-
    repairs - A kubelet flag that has a new name is renamed and keeps its value. A locked feature gate stays where it
    has the allowed value.
  - >-
    repairs - A kubelet drop-in keeps its own ``Restart=``. It is left alone if kubeadm's arguments would stop a static
    pod, or change a working CRI socket or cgroup driver.
  - >-
    repairs - The image service endpoint moves with the CRI socket. An unusual socket that kubeadm also has on record is
    not moved while it is down.
  - >-
    repairs - Pruning the journal keeps each file's original in ``/var/lib/lockstep/originals``.
  - >-
    repairs - A module no longer continues an interrupted repair that needs a drained node.
  - >-
    repairs - A running dpkg or rpm is waited for, and is not reported as an unfinished installation.
  - >-
    repairs - A failure of dnf is reported with its reason. With dnf 5, a version lock moves also where the repository
    excludes the package.

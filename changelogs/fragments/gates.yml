---
breaking_changes:
  - >-
    audit - Settings that keep a component from starting are now blockers where the verdict was ready: a feature gate
    that no release has, a gate that is off while another needs it (from 1.35), etcd flags that 3.6 or 3.7 refuses, a
    removed API version in ``--runtime-config``, and a removed plugin in ``--disable-admission-plugins``. Correct the
    setting that the finding names before you upgrade.
  - >-
    audit - ``kubelet-args-invalid`` also blocks on a nested field of the wrong type, a value outside a fixed set such
    as ``swapBehavior: UnlimitedSwap``, and a label that ``--node-labels`` may not set. Correct the line that it names.
  - >-
    audit - The new check ``kubelet-checkpoint-invalid`` blocks if the CPU or memory manager's checkpoint is damaged or
    has another policy than the kubelet will have, and no repair restarts such a kubelet. Keep the old policy, or drain
    the node and delete the checkpoint.
bugfixes:
  - audit - The release data has the gates that 1.36 and 1.37 add, lock and remove.
  - >-
    audit - A worker that goes from 1.34 straight to 1.36 keeps ``--pod-infra-container-image``, on which its kubelet
    exits. The flag is now reported, and ``reconcile`` removes it.

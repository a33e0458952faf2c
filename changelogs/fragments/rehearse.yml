---
minor_changes:
  - rehearse - the new playbook and role try the upgrade with the target's own kubeadm, kubelet and control plane, and show the files that it will change.
  - kubespray_preflight - with ``lockstep_rehearse=true``, the files that kubespray will write are given to the target's programs.
breaking_changes:
  - kubeadm_upgrade - it first tries the target's kubeadm and kubelet, and stops if one refuses. To go on regardless, waive ``rehearsal-refused``.

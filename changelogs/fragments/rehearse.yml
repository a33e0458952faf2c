---
minor_changes:
  - rehearse - The new playbook and role try the upgrade with the target's own kubeadm, kubelet and control plane, and show the files that it will change.
  - kubespray - With ``lockstep_rehearse=true``, the gate gives the files that kubespray will write to the target's programs.
breaking_changes:
  - upgrade - ``kubeadm_upgrade`` tries the target's kubeadm and kubelet, and stops if one refuses. To go on regardless, waive ``rehearsal-refused``.

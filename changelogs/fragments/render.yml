---
breaking_changes:
  - >-
    kubespray - with a checkout, the audit renders the files that kubespray will write, and a fault in them counts and
    names its inventory variable. A file that cannot be rendered is unknown. Correct the variable that the finding names.
  - >-
    kubespray - without a checkout, a fault in a node's file counts unless every release is known to end it. Run from the
    checkout, or set ``lockstep_kubespray_dir``.
  - >-
    kubespray - from 2.26, a stored ``imageRepository`` that the inventory has left is a blocker unless the target's
    images are found there. Change it in the kubeadm-config ConfigMap before the upgrade.
  - >-
    kubespray - a drop-in that starts another kubelet than kubespray's, such as a package's ``10-kubeadm.conf``, is a
    blocker. Remove it.
minor_changes:
  - >-
    kubespray - ``inventory.patch`` sets or adds the variables that make ``lockstep_pause_image`` and
    ``lockstep_image_repository`` last, and the report gives the command that applies it.
bugfixes:
  - kubespray - a run that broke off after it replaced the kubelets passes the gate again.
  - kubespray - a pause tag with a digest is no longer taken for an older one, and no patch removes the digest.
  - kubespray - checksums from ``-e`` and from ``containerd_checksum`` count.

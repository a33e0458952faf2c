---
minor_changes:
  - audit - the new check ``path-missing`` blocks when the kubelet, a static pod or the stored configuration names a file that
    the host lacks, or that the pod does not mount.
  - audit - the new check ``kubeadm-preflight`` finds what would stop ``kubeadm init`` or ``join``, such as leftover files, a port
    that is taken, and a kubelet unit without kubeadm's drop-in.
  - audit - the new check ``static-pod-invalid`` finds manifests with a field of the wrong type, and references to the API that
    kubelet 1.34 refuses.
  - audit - ``kubeadm-config-api`` checks the type of every field, the values that kubeadm validates, kubeadm's own feature
    gates, and comments that kubeadm takes for a document.
bugfixes:
  - audit - a kubeadm config file that spells ``kind`` or ``apiVersion`` with other capitals is no longer a blocker.
  - audit - a proxy that ``DefaultEnvironment=`` in ``/etc/systemd/system.conf`` gives the runtime is used by the registry probes.

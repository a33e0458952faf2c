---
# What each role's page says. The variables are declared in plugins/plugin_utils/_model/options.py.
audit:
  short_description: Report what stands between a fleet and its upgrade
  description:
    - Reads every host of the play, judges them together, prints the report, and stops the play unless they are
      ready. It changes nothing on any node, and leaves the verdict and the findings in C(lockstep_report).
  example: {lockstep_target_version: 1.34.3}
rehearse:
  short_description: Try the upgrade with the target's own programs
  description:
    - Audits the fleet, then gives the target's kubeadm, kubelet and control plane what the upgrade will give them, in
      an enclosure. It leaves one verdict in C(lockstep_report), and nothing on a node but pulled images and cached
      programs.
  example: {lockstep_target_version: 1.34.3}
reconcile:
  short_description: Repair what the audit finds, then audit again
  description:
    - Each host is changed in one transaction, control planes first and one by one. The first failure stops the rest.
    - The second audit is the report and the verdict. Check mode shows the repairs and makes none.
  example: {lockstep_target_version: 1.34.3}
pause_image:
  short_description: Give every runtime the wanted pause image
  description:
    - Repairs the checks of the pause image, and fails only for those.
  example: {lockstep_target_version: 1.34.3}
image_repository:
  short_description: Move a cluster to lockstep_image_repository
  description:
    - Verifies that the images exist there, then changes kubeadm's stored configuration and each node's pause image.
  example: {lockstep_image_repository: registry.example.com/k8s}
kubelet_version:
  short_description: Bring each kubelet to its control plane's version, and hold it there
  description:
    - A host that has not joined gets the target's. A change of minor on a joined node needs C(lockstep_drain).
  example: {lockstep_drain: true}
kubelet_config:
  short_description: Repair the kubelet's flags, unit and CRI socket
  description:
    - Repairs the checks of the kubelet's configuration, and fails only for those.
  example: {lockstep_target_version: 1.34.3}
kubeadm_upgrade:
  short_description: Audit, reconcile, then upgrade with kubeadm, node by node
  description:
    - Stops before any change on a blocker that it cannot repair. Then every control plane goes, one by one, before
      any kubelet. The first failure stops it, and a second run continues from there. Check mode prints the plan.
  example: {lockstep_target_version: 1.34.3}
mirror:
  short_description: Copy the images of an upgrade into a mirror
  description:
    - Runs skopeo on the controller, for every image that the route to the target needs. It reads the hosts or a saved
      list, and changes no host. Digests are kept, and a tag that differs is never overwritten.
  example: {lockstep_target_version: 1.34.3, lockstep_image_repository: registry.example.com/k8s}
etcd_snapshot:
  short_description: Save a snapshot of etcd, with each control plane's files
  description:
    - Run it ahead of kubespray, or of any change that you may want to undo. C(kubeadm_upgrade) saves its own.
    - Each run saves a new snapshot on the first control plane, verifies it, prints where it is, and removes the oldest.
      Nothing leaves the hosts. The play stops if there is no room for it.
  example: {lockstep_etcd_snapshot_keep: 5}

---
ancestor: null
releases:
  0.1.0:
    release_date: '2026-12-25'
    changes:
      release_summary: The first release, with the playbooks ``audit``, ``reconcile``, ``rollback``, ``kubespray_preflight``
        and ``kubeadm_upgrade``, their roles and modules. Reports, journals and upgrade notes have format 1.
  0.1.1:
    release_date: '2026-12-25'
    changes:
      release_summary: Three kinds of node no longer read as ready, so an audit that passed may now fail.
      bugfixes:
        - A node that holds a wanted image only for another architecture is not ready.
        - A node is not ready if its registry's CA reached the system after the runtime started, and the runtime does not trust it.
        - A control-plane host whose static pod is not named after its component no longer reads as ready.
        - "``reconcile`` repairs an overridden kubelet that runs on a host that has not joined."

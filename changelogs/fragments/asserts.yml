breaking_changes:
  - >-
    kubespray - with a checkout, an assertion of kubespray's own that would stop the run is now a blocker, which quotes
    its message. It comes from ``kubespray-variable`` if a variable causes it, and otherwise from the new check
    ``kubespray-assertion``. Do as the message says. With ``--limit``, that includes running kubespray's ``facts.yml``
    first, and running the preflight with kubespray's ``ansible.cfg``, which names the fact cache.

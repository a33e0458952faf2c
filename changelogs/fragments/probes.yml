---
minor_changes:
  - >-
    audit - ``package-unavailable`` warns when the package source's signing key expires within 30 days. An expired
    key is named as such, with the way to renew it.
bugfixes:
  - >-
    audit - An image whose layer or configuration is missing from the registry, or whose blob store the node cannot
    reach, is no longer taken to be pullable.
  - >-
    audit - The registry probe asks for the scope that a bearer challenge names, as Harbor's proxy projects need. It
    tries again after a 429 that names no wait, and begins with ``HEAD`` where containerd does.
  - >-
    audit - With ``gpgcheck=1``, ``package-unavailable`` blocks when dnf could not verify the packages, as when the
    new minor's ``gpgkey`` does not exist.
  - >-
    audit - A repository that ``dnf5 config-manager setopt`` has disabled is no longer said to lack the packages.
    Excludes in ``repos.override.d`` count as holds.

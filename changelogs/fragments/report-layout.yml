minor_changes:
  - The reports list the checks that another finding hides under ``skipped``. They do not make a report incomplete.
  - In check mode, the terminal report of ``reconcile`` lists each planned repair once.
  - The file ``report.json`` is no longer indented. Its keys are unchanged; use ``jq . report.json`` to read it.
bugfixes:
  - A setting in the kubelet's config file that a flag overrides no longer counts as one that the upgrade would lose.

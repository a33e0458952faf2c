minor_changes:
  - reports - In check mode, the terminal report of ``reconcile`` lists each planned repair once.
  - reports - The file ``report.json`` is no longer indented. Its keys are unchanged; use ``jq . report.json`` to read it.

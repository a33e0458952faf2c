breaking_changes:
  - >-
    With ``lockstep_from_reports``, a host's newest attempt counts. The host is unknown if that attempt could not read it,
    began to change it and did not read it again, or stopped before it read any host. Audit such hosts again, or leave
    the newer report out.
  - >-
    The reports of a run that failed say ``blocked``, and those of an interrupted run ``unknown``, with ``failed: true``
    and a failing ``run`` case in ``junit.xml``. A program that needs only the audit's result should read ``counts`` or
    ``findings`` instead of ``verdict``.
minor_changes:
  - >-
    All reports tell what a run did to each node, with the versions before and after and what it left, such as a cordon.
    ``report.json`` has the new keys ``run``, ``after_repairs``, ``target_runtimes`` and, in a finding, ``command``.
  - In check mode the reports tell today's state from what the planned repairs would leave and uncover.
  - The verdict names the version of ``lockstep_target_runtime_version``.
  - In ``report.html`` each finding carries its check's explanation, and no version or image tag breaks across lines.
bugfixes:
  - >-
    A ``run:`` line can be pasted as it is. It carries the directory, inventories, connection and vault options,
    variables and waivers of the run, and repairs only its own finding. What might be secret is named and not shown.
  - A repair that failed before it changed anything is no longer called "repair undone".

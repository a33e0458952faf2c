---
breaking_changes:
  - >-
    reports - The reports of a failed run say ``blocked``, and those of an interrupted run ``unknown``, with ``failed:
    true`` and a failing ``run`` case in ``junit.xml``. A program that needs only the audit's result should read
    ``counts`` or ``findings``.
  - >-
    reports - With ``lockstep_from_reports``, a host is unknown if its newest attempt did not read it, or changed it and
    did not read it again. Audit the host again, or leave the newer report out.
  - >-
    reports - Results and reports show a setting's value, and the parts of a URL, only if they are known to be harmless.
    A script that needs another value from ``kubelet.args`` or the saved facts must read it from the node.
  - >-
    reports - A diff has the changed words with their keys, not whole lines. For the whole change, compare the file with
    its backup on the node.
security_fixes:
  - >-
    reports - Secrets with innocent names, such as a URL's query or a token in a package source's path, no longer reach
    diffs, results or reports. Treat the reports and logs of earlier releases as confidential. Their facts are masked
    when they are judged again.
  - >-
    reports - File names in a diff reach the terminal escaped.
minor_changes:
  - >-
    reports - All reports say what a run did to each node, the versions before and after, and what it left, such as a
    cordon. ``report.json`` has the new keys ``run``, ``after_repairs``, ``target_runtimes`` and, in a finding,
    ``command``.
  - >-
    reports - In check mode the reports give both today's state and what the planned repairs would leave.
  - >-
    reports - The verdict names the version of ``lockstep_target_runtime_version``.
  - >-
    reports - In ``report.html`` each finding carries its check's explanation, and no version breaks across lines.
bugfixes:
  - >-
    reports - A ``run:`` line can be pasted as it is, and repairs only its own finding.
  - >-
    reports - A saved report with a fact that this release does not know is refused. Dropping the fact could turn the
    verdict to ready.
  - >-
    reports - A repair that failed before it changed anything is no longer called "repair undone".

breaking_changes:
  - Results and reports show the value of a flag or config key, and the parts of a URL, only if they are known to be
    harmless. If a script reads another value from ``kubelet.args`` or the saved facts, read it from the node instead.
  - A diff has the changed words with their keys, in place of whole lines. To see the whole change, compare the file
    with its backup on the node.
  - "``inventory.patch`` is a binary patch unless the lines around the change are known to be harmless. Apply it with
    ``git apply``, not ``patch``."
security_fixes:
  - Secrets with innocent names no longer reach diffs, results or reports. Examples are a variable beside an edited flag,
    a URL's query, and a token in a package source's path. Treat reports and logs of earlier releases as confidential.
    Facts from those reports are masked when they are judged again.
  - File names in a diff reach the terminal escaped.
bugfixes:
  - A YAML file is limited by its size with aliases expanded. Very long import paths, patterns through links that loop,
    and long lists of package sources or environment files no longer stall a run.
  - git now applies an ``inventory.patch`` that empties a file which holds a secret.

---
changes_file: changelog.yaml
changes_format: combined
changelog_nice_yaml: true
changelog_sort: version
keep_fragments: false
mention_ancestor: false
notesdir: fragments
output:
  - file: CHANGELOG.md
    format: md
    global_toc: false
prelude_section_name: release_summary
prelude_section_title: Summary
sections:
  - [breaking_changes, Breaking changes and upgrade steps]
  - [security_fixes, Security fixes]
  - [minor_changes, New]
  - [bugfixes, Bug fixes]
title: lockstep.k8s
trivial_section_name: trivial
use_fqcn: true

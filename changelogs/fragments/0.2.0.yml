---
release_summary: >-
  Not released yet. Several defaults are stricter, so read the upgrade steps before you run it.

---
scenario:
  name: reconcile

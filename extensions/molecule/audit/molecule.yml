---
scenario:
  name: audit

---
scenario:
  name: rehearse

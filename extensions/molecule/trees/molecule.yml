---
scenario:
  name: trees

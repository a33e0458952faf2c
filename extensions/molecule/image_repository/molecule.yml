---
scenario:
  name: image_repository

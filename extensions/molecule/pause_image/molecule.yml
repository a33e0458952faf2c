---
scenario:
  name: pause_image

---
kube_version: 1.34.3
container_manager: containerd
kube_image_repo: gcr.io/google-containers

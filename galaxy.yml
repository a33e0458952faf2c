---
namespace: lockstep
name: k8s
version: 0.2.0
readme: README.md
authors:
  - The lockstep.k8s contributors
description: Find and repair what a kubeadm or kubespray upgrade would trip over, before it runs
license:
  - GPL-3.0-or-later
tags: [kubernetes, kubeadm, kubespray, containerd, linux, infrastructure]
repository: https://example.org/lockstep/k8s
build_ignore:
  - .*
  - "*.tar.gz"
  - "*/__pycache__"
  - CONTRIBUTING.md
  - Makefile
  - changelogs
  - examples/execution-environment/context
  - examples/fleet
  - extensions
  - mk
  - pyproject.toml
  - requirements-*.txt
  - tests
  - tools

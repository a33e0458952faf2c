---
# An image for AWX and ansible-runner. docs/awx.md says how to build and use it.
version: 3

images:
  base_image:
    name: quay.io/centos/centos:stream9

dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    # 2.16 is the last release that reaches nodes with Python 3.6, such as RHEL 8.
    package_pip: ansible-core>=2.16,<2.17
  ansible_runner:
    package_pip: ansible-runner
  galaxy:
    collections:
      - name: collection/lockstep-k8s.tar.gz
        type: file
  system:
    - openssh-clients [platform:rpm]
    - sshpass [platform:rpm]

options:
  package_manager_path: /usr/bin/dnf

additional_build_files:
  - src: lockstep-k8s.tar.gz
    dest: collection

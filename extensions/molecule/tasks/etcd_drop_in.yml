---
- name: Make the directory for drop-ins
  ansible.builtin.file:
    path: /etc/systemd/system/kubelet.service.d
    state: directory
    mode: "0755"

- name: Leave the drop-in of a standalone etcd host behind
  ansible.builtin.copy:
    dest: /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf
    content: |
      [Service]
      ExecStart=
      ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
    mode: "0644"

- name: Have systemd read it
  ansible.builtin.systemd_service:
    daemon_reload: true

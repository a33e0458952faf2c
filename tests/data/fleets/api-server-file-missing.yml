---
expected:
  about: The audit policy was renamed while the API server ran. Neither the new one nor the one that kubeadm rolls
    back to will start.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - /etc/kubernetes/audit/policy.yaml
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/kubernetes/audit/policy.yaml.old: |
        apiVersion: audit.k8s.io/v1
        kind: Policy
        rules:
        - level: Metadata
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? "    - --tls-private-key-file=/etc/kubernetes/pki/apiserver.key\n"
        : |2
              - --tls-private-key-file=/etc/kubernetes/pki/apiserver.key
              - --audit-policy-file=/etc/kubernetes/audit/policy.yaml
              - --audit-log-path=-
        ? "    volumeMounts:\n"
        : |2
              volumeMounts:
              - mountPath: /etc/kubernetes/audit
                name: audit
                readOnly: true
        ? |2
            volumes:
            - hostPath:
        : |2
            volumes:
            - hostPath:
                path: /etc/kubernetes/audit
                type: DirectoryOrCreate
              name: audit
            - hostPath:
  worker-1:
    base: worker

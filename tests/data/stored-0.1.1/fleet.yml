---
restored:
  worker-1/etc/containerd/config.toml: 59c07238d8d917dff953d68e7f712a73d49b2512895cc1f3350ab75388945ece
  worker-1/etc/default/kubelet: b4af84a70e5acae1dee01932615071cb4353586318aad13a9b11ef69e68857f1
  worker-1/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: 6d57dbca45879e75aaba29e2ff3843ba19978ef6811292c6d9f30a7198bafb65
  worker-1/var/lib/kubelet/kubeadm-flags.env: 04a9330310d6ee535227fab9e47942d6800fac614bbda1786a5593e101461dea
  worker-2/etc/crio/crio.conf.d/99-pause-image.conf: null
  worker-3/etc/containerd/config.toml: b8034e5968de96d7eec86da931dcef17d610b13e6413f1bb9d6a2948291c5a50
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-2:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, cri-o: 1.30.4}
        worker-3:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/kubernetes/manifests/kube-apiserver.yaml.bak: |
        apiVersion: v1
        kind: Pod
        metadata:
          annotations:
            kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint: 192.0.2.10:6443
          creationTimestamp: null
          labels:
            component: kube-apiserver
            tier: control-plane
          name: kube-apiserver
          namespace: kube-system
        spec:
          containers:
          - command:
            - kube-apiserver
            - --advertise-address=192.0.2.10
            - --allow-privileged=true
            - --authorization-mode=Node,RBAC
            - --client-ca-file=/etc/kubernetes/pki/ca.crt
            - --enable-admission-plugins=NodeRestriction
            - --enable-bootstrap-token-auth=true
            - --etcd-cafile=/etc/kubernetes/pki/etcd/ca.crt
            - --etcd-certfile=/etc/kubernetes/pki/apiserver-etcd-client.crt
            - --etcd-keyfile=/etc/kubernetes/pki/apiserver-etcd-client.key
            - --etcd-servers=https://127.0.0.1:2379
            - --kubelet-client-certificate=/etc/kubernetes/pki/apiserver-kubelet-client.crt
            - --kubelet-client-key=/etc/kubernetes/pki/apiserver-kubelet-client.key
            - --kubelet-preferred-address-types=InternalIP,ExternalIP,Hostname
            - --proxy-client-cert-file=/etc/kubernetes/pki/front-proxy-client.crt
            - --proxy-client-key-file=/etc/kubernetes/pki/front-proxy-client.key
            - --requestheader-allowed-names=front-proxy-client
            - --requestheader-client-ca-file=/etc/kubernetes/pki/front-proxy-ca.crt
            - --requestheader-extra-headers-prefix=X-Remote-Extra-
            - --requestheader-group-headers=X-Remote-Group
            - --requestheader-username-headers=X-Remote-User
            - --secure-port=6443
            - --service-account-issuer=https://kubernetes.default.svc.cluster.local
            - --service-account-key-file=/etc/kubernetes/pki/sa.pub
            - --service-account-signing-key-file=/etc/kubernetes/pki/sa.key
            - --service-cluster-ip-range=10.96.0.0/12
            - --tls-cert-file=/etc/kubernetes/pki/apiserver.crt
            - --tls-private-key-file=/etc/kubernetes/pki/apiserver.key
            image: registry.k8s.io/kube-apiserver:v1.33.4
            imagePullPolicy: IfNotPresent
            livenessProbe:
              failureThreshold: 8
              httpGet:
                host: 192.0.2.10
                path: /livez
                port: 6443
                scheme: HTTPS
              initialDelaySeconds: 10
              periodSeconds: 10
              timeoutSeconds: 15
            name: kube-apiserver
            readinessProbe:
              failureThreshold: 3
              httpGet:
                host: 192.0.2.10
                path: /readyz
                port: 6443
                scheme: HTTPS
              periodSeconds: 1
              timeoutSeconds: 15
            resources:
              requests:
                cpu: 250m
            startupProbe:
              failureThreshold: 24
              httpGet:
                host: 192.0.2.10
                path: /livez
                port: 6443
                scheme: HTTPS
              initialDelaySeconds: 10
              periodSeconds: 10
              timeoutSeconds: 15
            volumeMounts:
            - mountPath: /etc/ssl/certs
              name: ca-certs
              readOnly: true
            - mountPath: /etc/kubernetes/pki
              name: k8s-certs
              readOnly: true
          hostNetwork: true
          priority: 2000001000
          priorityClassName: system-node-critical
          securityContext:
            seccompProfile:
              type: RuntimeDefault
          volumes:
          - hostPath:
              path: /etc/ssl/certs
              type: DirectoryOrCreate
            name: ca-certs
          - hostPath:
              path: /etc/kubernetes/pki
              type: DirectoryOrCreate
            name: k8s-certs
        status: {}
  worker-1:
    base: worker
    files:
      /etc/default/kubelet: |
        KUBELET_EXTRA_ARGS=--max-pods=200
      /var/lib/lockstep/journal/000001.done/04a9330310d6ee535227fab9e47942d6800fac614bbda1786a5593e101461dea: |
        # tuned by hand
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10.1"
      /var/lib/lockstep/journal/000001.done/59c07238d8d917dff953d68e7f712a73d49b2512895cc1f3350ab75388945ece: |
        # Looked after by the platform team.
        version = 2

        [plugins."io.containerd.grpc.v1.cri"]
          sandbox_image = "registry.k8s.io/pause:3.8"  # keep in step with kubeadm

        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
          SystemdCgroup = true
      /var/lib/lockstep/journal/000001.done/6d57dbca45879e75aaba29e2ff3843ba19978ef6811292c6d9f30a7198bafb65: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
      /var/lib/lockstep/journal/000001.done/8ff6d40a9f8425a4c0bfc6390f1ddd50b4a99f27dcb17e86f4ff5d9f30d6083b: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10.1"
      /var/lib/lockstep/journal/000001.done/b4af84a70e5acae1dee01932615071cb4353586318aad13a9b11ef69e68857f1: |
        KUBELET_EXTRA_ARGS=--max-pods=200 --container-runtime=remote
      /var/lib/lockstep/journal/000001.done/ef925e2f1fbb8be1a1d10da4057c26e64f81a558e0fe2d948a84a95255bf40c0: |
        # Looked after by the platform team.
        version = 2

        [plugins."io.containerd.grpc.v1.cri"]
          sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm

        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
          SystemdCgroup = true
      /var/lib/lockstep/journal/000001.done/efaffbede06a3674a90dacdc36ad28691b8bb02cecca9aa1ada9f79a37a990ca: |
        KUBELET_EXTRA_ARGS=--max-pods=200
      /var/lib/lockstep/journal/000001.done/plan.json: |-
        {
         "api_edits": [],
         "changes": [
          "remove /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf",
          "write /var/lib/kubelet/kubeadm-flags.env in the form that kubeadm reads",
          "remove the kubelet's --container-runtime from /etc/default/kubelet",
          "set containerd's pause image to registry.k8s.io/pause:3.10.1 in /etc/containerd/config.toml"
         ],
         "daemon_reload": false,
         "drained": false,
         "endpoint": null,
         "files": [
          {
           "new": {
            "kind": "missing"
           },
           "old": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": 1798276064974354271,
            "sha256": "6d57dbca45879e75aaba29e2ff3843ba19978ef6811292c6d9f30a7198bafb65",
            "uid": 0,
            "xattrs": {}
           },
           "path": "/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf",
           "units": [
            "kubelet"
           ]
          },
          {
           "new": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": null,
            "sha256": "8ff6d40a9f8425a4c0bfc6390f1ddd50b4a99f27dcb17e86f4ff5d9f30d6083b",
            "uid": 0,
            "xattrs": {}
           },
           "old": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": 1798276064936118516,
            "sha256": "04a9330310d6ee535227fab9e47942d6800fac614bbda1786a5593e101461dea",
            "uid": 0,
            "xattrs": {}
           },
           "path": "/var/lib/kubelet/kubeadm-flags.env",
           "units": [
            "kubelet"
           ]
          },
          {
           "new": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": null,
            "sha256": "efaffbede06a3674a90dacdc36ad28691b8bb02cecca9aa1ada9f79a37a990ca",
            "uid": 0,
            "xattrs": {}
           },
           "old": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": 1798276064936118516,
            "sha256": "b4af84a70e5acae1dee01932615071cb4353586318aad13a9b11ef69e68857f1",
            "uid": 0,
            "xattrs": {}
           },
           "path": "/etc/default/kubelet",
           "units": [
            "kubelet"
           ]
          },
          {
           "new": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": null,
            "sha256": "ef925e2f1fbb8be1a1d10da4057c26e64f81a558e0fe2d948a84a95255bf40c0",
            "uid": 0,
            "xattrs": {}
           },
           "old": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": 1798276064911097716,
            "sha256": "59c07238d8d917dff953d68e7f712a73d49b2512895cc1f3350ab75388945ece",
            "uid": 0,
            "xattrs": {}
           },
           "path": "/etc/containerd/config.toml",
           "units": [
            "containerd"
           ]
          }
         ],
         "folders": {
          "created": [],
          "times": {
           "/etc/containerd": [
            "28043ff911f28a5cb5742f7638363546311225a63eabc365af5356c70d4deb77",
            1798276064911097716
           ],
           "/etc/default": [
            "1ca4bc7eb9b3d6f1e205da9cfab437c89d3760d0765a29a6bcbccf4ad51a2cb1",
            1798276064684920153
           ],
           "/etc/systemd/system/kubelet.service.d": [
            "dfc1e7031e28d584d2a8a4e90049f6dd9a804ab0f44ef0c2a6b9c909d8c542e6",
            1798276064967606278
           ],
           "/var/lib/kubelet": [
            "b347304b67245add0c551d8bbcf12fc789d4c5104c06124b0620f3d6bd46cdbb",
            1798276064936118516
           ]
          },
          "unwanted": []
         },
         "format": 1,
         "images_after": [],
         "kind": "repair",
         "kubelet": null,
         "marks": {
          "api_server": null,
          "backups": [],
          "joined": true,
          "kubelet": null
         },
         "packages": null,
         "runs": [
          "56d31e5da20947d9a33d60563e938a67"
         ],
         "services": [],
         "started": "2026-12-26T09:09:11Z"
        }
      /var/lib/lockstep/lock: ''
  worker-2:
    base: worker
    files:
      /etc/containerd/config.toml: null
      /etc/crio/crio.conf: |
        [crio.runtime]
        cgroup_manager = "systemd"
      /etc/crio/crio.conf.d/99-pause-image.conf: |
        [crio.image]
          pause_image = "registry.k8s.io/pause:3.10.1"
      /etc/default/kubelet: null
      /etc/hostname: |
        worker-2
      /etc/kubernetes/kubelet.conf:
        ? |2
              user: system:node:worker-1
        : |2
              user: system:node:worker-2
        ? |
          - name: system:node:worker-1
        : |
          - name: system:node:worker-2
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /usr/lib/systemd/system/containerd.service: null
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        ? |
          EnvironmentFile=-/etc/default/kubelet
        : |
          EnvironmentFile=-/etc/sysconfig/kubelet
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///var/run/crio/crio.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
      /var/lib/kubelet/pki/kubelet-client-current.pem: |
        -----BEGIN CERTIFICATE-----
        MIIBNDCB3KADAgECAhQxU7ABjo/zohq7GQHunFdzkkq1jjAKBggqhkjOPQQDAjAV
        MRMwEQYDVQQDDAprdWJlcm5ldGVzMCAXDTIwMDEwMTAwMDAwMFoYDzIxMjAwMTAx
        MDAwMDAwWjAfMR0wGwYDVQQDDBRzeXN0ZW06bm9kZTp3b3JrZXItMjBZMBMGByqG
        SM49AgEGCCqGSM49AwEHA0IABGXCK1EPWCb4KNeCFvUKlEVcOmUKZoHbHuEEl9XC
        sBhyAe4A9Hwc74e4lwW5JraEnSW4HK9Wj23awN9nIQsWWawwCgYIKoZIzj0EAwID
        RwAwRAIgfev0aze3ZVvEwpXqNxz1FcuYwz01caT7QHI5PqlVfPgCIHoJO3iN6ek5
        cQkeyItJQcS5TRBJBYcIWXCRQY2j3Oc0
        -----END CERTIFICATE-----
      /var/lib/lockstep/journal/000001.done/ba04fee00fd18e87e4ce02bdb050617f505800c8c84370a81ecb2d3b779adf3e: |
        [crio.image]
          pause_image = "registry.k8s.io/pause:3.10.1"
      /var/lib/lockstep/journal/000001.done/plan.json: |-
        {
         "api_edits": [],
         "changes": [
          "set CRI-O's pause image to registry.k8s.io/pause:3.10.1 in /etc/crio/crio.conf.d/99-pause-image.conf"
         ],
         "daemon_reload": false,
         "drained": false,
         "endpoint": null,
         "files": [
          {
           "new": {
            "gid": 0,
            "inherited": true,
            "kind": "file",
            "mode": 420,
            "mtime_ns": null,
            "sha256": "ba04fee00fd18e87e4ce02bdb050617f505800c8c84370a81ecb2d3b779adf3e",
            "uid": 0,
            "xattrs": {}
           },
           "old": {
            "kind": "missing"
           },
           "path": "/etc/crio/crio.conf.d/99-pause-image.conf",
           "units": [
            "crio"
           ]
          }
         ],
         "folders": {
          "created": [
           "/etc/crio/crio.conf.d"
          ],
          "times": {
           "/etc/crio": [
            "a0493f7bf31e06a2dd875d9dc69205e70661a5e024088788b90ef7fdfdd6600d",
            1798276064904434283
           ]
          },
          "unwanted": []
         },
         "format": 1,
         "images_after": [],
         "kind": "repair",
         "kubelet": null,
         "marks": {
          "api_server": null,
          "backups": [],
          "joined": true,
          "kubelet": null
         },
         "packages": null,
         "runs": [
          "56d31e5da20947d9a33d60563e938a67"
         ],
         "services": [],
         "started": "2026-12-26T09:09:13Z"
        }
      /var/lib/lockstep/lock: ''
  worker-3:
    base: worker
    files:
      /etc/hostname: |
        worker-3
      /etc/kubernetes/kubelet.conf:
        ? |2
              user: system:node:worker-1
        : |2
              user: system:node:worker-3
        ? |
          - name: system:node:worker-1
        : |
          - name: system:node:worker-3
      /var/lib/kubelet/pki/kubelet-client-current.pem: |
        -----BEGIN CERTIFICATE-----
        MIIBNTCB3KADAgECAhQ3Y5GAJQb0ncnkB9F+NVLLBTRirjAKBggqhkjOPQQDAjAV
        MRMwEQYDVQQDDAprdWJlcm5ldGVzMCAXDTIwMDEwMTAwMDAwMFoYDzIxMjAwMTAx
        MDAwMDAwWjAfMR0wGwYDVQQDDBRzeXN0ZW06bm9kZTp3b3JrZXItMzBZMBMGByqG
        SM49AgEGCCqGSM49AwEHA0IABJepLTKft/GayJfDKHAKYeoY90dCXiUU3SbLpUFh
        lha8gnyOhMPi3Td9aI1Ke40lK7fvl4UlRdSc7r/x0iLJfwQwCgYIKoZIzj0EAwID
        SAAwRQIhAM0iG9ondc4W7k+Z297fbl59UpcEXWq6DP2MlZNpHSnwAiBqKbDftS0l
        rs/vjFdmvlfliuEvCyXerUDcTk147lByJw==
        -----END CERTIFICATE-----
      /var/lib/lockstep/journal/000001.applying/b8034e5968de96d7eec86da931dcef17d610b13e6413f1bb9d6a2948291c5a50: |
        # Looked after by the platform team.
        version = 2

        [plugins."io.containerd.grpc.v1.cri"]
          sandbox_image = "registry.k8s.io/pause:3.6"  # keep in step with kubeadm

        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
          SystemdCgroup = true
      /var/lib/lockstep/journal/000001.applying/ef925e2f1fbb8be1a1d10da4057c26e64f81a558e0fe2d948a84a95255bf40c0: |
        # Looked after by the platform team.
        version = 2

        [plugins."io.containerd.grpc.v1.cri"]
          sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm

        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
          SystemdCgroup = true
      /var/lib/lockstep/journal/000001.applying/plan.json: |-
        {
         "api_edits": [],
         "changes": [
          "set containerd's pause image to registry.k8s.io/pause:3.10.1 in /etc/containerd/config.toml"
         ],
         "daemon_reload": false,
         "drained": false,
         "endpoint": null,
         "files": [
          {
           "new": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": null,
            "sha256": "ef925e2f1fbb8be1a1d10da4057c26e64f81a558e0fe2d948a84a95255bf40c0",
            "uid": 0,
            "xattrs": {}
           },
           "old": {
            "gid": 0,
            "kind": "file",
            "mode": 420,
            "mtime_ns": 1798276131954441094,
            "sha256": "b8034e5968de96d7eec86da931dcef17d610b13e6413f1bb9d6a2948291c5a50",
            "uid": 0,
            "xattrs": {}
           },
           "path": "/etc/containerd/config.toml",
           "units": [
            "containerd"
           ]
          }
         ],
         "folders": {
          "created": [],
          "times": {
           "/etc/containerd": [
            "28043ff911f28a5cb5742f7638363546311225a63eabc365af5356c70d4deb77",
            1798276131954441094
           ]
          },
          "unwanted": []
         },
         "format": 1,
         "images_after": [],
         "kind": "repair",
         "kubelet": null,
         "marks": {
          "api_server": null,
          "backups": [],
          "joined": true,
          "kubelet": null
         },
         "packages": null,
         "runs": [
          "56d31e5da20947d9a33d60563e938a67"
         ],
         "services": [],
         "started": "2026-12-26T09:09:14Z"
        }
      /var/lib/lockstep/lock: ''

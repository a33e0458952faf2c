---
# What every kubespray release writes from the inventory's variables, for an audit that has no checkout.
# Only a fault in a line that is made from an inventory variable is reported from these files.
/etc/systemd/system/kubelet.service:
  when: "true"
  text: |
    [Service]
    EnvironmentFile=-/etc/kubernetes/kubelet.env
    ExecStart={{ bin_dir | default('/usr/local/bin') }}/kubelet $KUBELET_HOSTNAME $KUBELET_ARGS

/etc/kubernetes/kubelet.env:
  when: "true"
  text: |
    {% set flags = kubelet_custom_flags if 'kubelet_custom_flags' in vars and kubelet_custom_flags else [] %}
    KUBELET_HOSTNAME="--hostname-override={{ kube_override_hostname | default(inventory_hostname) }}"
    KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
    --container-runtime-endpoint=unix:///var/run/{{
      {'crio': 'crio/crio', 'docker': 'cri-dockerd'}.get(container_manager, 'containerd/containerd') }}.sock \
    {{ flags if flags is string else flags | join(' ') }}"

/etc/kubernetes/kubelet-config.yaml:
  when: "true"
  text: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    {% if 'cgroupDriver' not in kubelet_config_extra_args | default({}, true) %}
    {% if kubelet_cgroup_driver is defined %}
    cgroupDriver: {{ kubelet_cgroup_driver }}
    {% elif container_manager == 'containerd' %}
    cgroupDriver: {{ 'systemd' if containerd_use_systemd_cgroup | default(true) else 'cgroupfs' }}
    {% elif container_manager == 'crio' %}
    cgroupDriver: {{ crio_cgroup_manager | default('systemd') }}
    {% else %}
    cgroupDriver: {{ docker_cgroup_driver | default('systemd') }}
    {% endif %}
    {% endif %}
    {% if kubelet_fail_cgroup_v1 is defined and 'failCgroupV1' not in kubelet_config_extra_args | default({}, true) %}
    failCgroupV1: {{ kubelet_fail_cgroup_v1 }}
    {% endif %}
    {% if 'kubelet_config_extra_args' in vars and kubelet_config_extra_args %}
    {{ kubelet_config_extra_args | to_nice_yaml(indent=2) }}
    {% endif %}

/etc/containerd/config.toml:
  when: container_manager == 'containerd'
  text: |
    version = 2
    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
    runtime_type = "io.containerd.runc.v2"
    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
    SystemdCgroup = {{ 'true' if containerd_use_systemd_cgroup | default(true) else 'false' }}

/etc/crio/crio.conf:
  when: container_manager == 'crio'
  text: |
    [crio.runtime]
    cgroup_manager = "{{ crio_cgroup_manager | default(kubelet_cgroup_driver | default('systemd')) }}"

/etc/systemd/system/cri-dockerd.service:
  when: container_manager == 'docker'
  text: |
    [Service]
    ExecStart={{ bin_dir | default('/usr/local/bin') }}/cri-dockerd

/etc/systemd/system/docker.service.d/docker-options.conf:
  when: container_manager == 'docker'
  text: |
    [Service]
    Environment="DOCKER_OPTS=--exec-opt native.cgroupdriver={{ docker_cgroup_driver | default('systemd') }}"

/etc/kubernetes/kubeadm-config.yaml:
  when: "'kube_control_plane' in group_names"
  text: |
    apiVersion: kubeadm.k8s.io/v1beta{{ 4 if kube_version.lstrip('v') is version('1.31.0', '>=') else 3 }}
    kind: ClusterConfiguration
    featureGates:
    {% for gate in kubeadm_feature_gates | default([], true) %}
      {{ gate | replace('=', ': ') }}
    {% endfor %}

"""A stand-in for a kubespray checkout whose roles make assertions."""

from tests.support.kubespray import new_checkout, write

_FILES = {
    "playbooks/cluster.yml": """\
- import_playbook: validate.yml
- hosts: k8s_cluster:etcd
  roles:
    - {role: prepare, tags: prepare}
    - {role: balancer, when: balancer_enabled | default(false)}
    - {role: network}
- hosts: kube_control_plane
  roles:
    - {role: prepare, late: true}
""",
    "playbooks/validate.yml": """\
- hosts: all
  tags: always
  tasks:
    - name: Ansible is ancient
      assert: {that: "ansible_version.major == 1"}
  roles: [validate]
""",
    "roles/validate/defaults/main.yml": "charts_enabled: false\n",
    "roles/validate/tasks/main.yml": """\
- name: Kubernetes is recent
  assert:
    that: kube_version is version(kube_version_min_required, '>=')
    msg: "{{ kube_version }} is before {{ kube_version_min_required }}"
- name: Kubernetes is still recent
  assert: {that: "kube_version is version('1.30.0', '>=')"}
- name: Switches are booleans
  ansible.builtin.assert: {that: "item.value | type_debug == 'bool'"}
  with_items: [{name: charts_enabled, value: "{{ charts_enabled }}"}]
  run_once: true
- name: Nothing is obsolete
  vars: {obsolete: "{{ query('varnames', '^kubelet_static_pod_path$') }}"}
  assert: {that: obsolete | length == 0, fail_msg: "Obsolete: {{ obsolete | join(', ') }}"}
  run_once: true
- name: etcd has a majority
  assert: {that: groups.etcd | length is odd, msg: Add an etcd host.}
  run_once: true
- name: No host is left out
  assert: {that: ansible_limit is not defined, msg: Gather facts first.}
  run_once: true
""",
    "roles/prepare/defaults/main.yml": "late: false\nmode: plain\n",
    "roles/prepare/tasks/main.yml": """\
- import_tasks: verify.yml
  when: not late
- {name: Tolerated, fail: {msg: no}, ignore_errors: true}
- block: [{name: Rescued, fail: {msg: no}}]
  rescue: [{name: Only after a failure, fail: {msg: no}}]
""",
    "roles/prepare/tasks/verify.yml": """\
- {name: Names are lower case, assert: {that: inventory_hostname is lower}}
- {name: Memory suffices, assert: {that: "ansible_memtotal_mb | default(0) > 1024"}}
- {command: 'true', register: probe}
- {name: The probe ran, assert: {that: probe is defined}}
- {set_fact: {mode: plain}, when: convert is defined}
- {name: The mode is known, assert: {that: "mode in ['plain', 'fancy']"}}
- {name: The kernel is recent, assert: {that: "ansible_kernel is version('5.0', '>=')"}, when: mode == 'fancy'}
- name: The password is long
  assert: {that: "store_password | length > 20", msg: "{{ store_password }} is short"}
  when: store_password is defined
""",
    "roles/balancer/meta/main.yml": "dependencies: [balancer_defaults]\n",
    "roles/balancer_defaults/defaults/main.yml": "strict_arp: false\n",
    "roles/balancer/tasks/main.yml": "- {name: ARP is strict, fail: {msg: Set strict_arp.}, when: not strict_arp}\n",
    "roles/network/tasks/main.yml": "- include_role: {name: \"network/{{ plugin | default('a') }}\"}\n",
    "roles/network/a/tasks/main.yml": "[]\n",
    "roles/network/b/defaults/main.yml": "b_id: 1\n",
    "roles/network/b/tasks/main.yml": "- {name: The id fits, assert: {that: b_id <= 255}}\n",
}


def asserting_checkout(directory):
    return write(new_checkout(directory), _FILES)

---
- name: Ask {{ command }}
  ansible.builtin.command: "{{ command }}"
  register: answer
  changed_when: false
  failed_when: answer.rc != 0 or answer.stdout is not search(says)

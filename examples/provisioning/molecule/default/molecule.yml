---
prerun: false
ansible:
  env:
    ANSIBLE_ROLES_PATH: ${MOLECULE_PROJECT_DIRECTORY}/roles
  executor:
    args:
      # Your own driver or create.yml takes the place of this.
      ansible_playbook: ["--inventory=${LOCKSTEP_INVENTORY}"]
scenario:
  test_sequence: [converge, idempotence, verify]

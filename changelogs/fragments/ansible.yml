breaking_changes:
  - "reports - ``inventory.patch`` has no context lines, which could hold secrets. Apply it with ``git apply --unidiff-zero``.
    An edit of a line that may hold a secret is left out of the patch; make it by hand, as its finding says."
minor_changes:
  - modules - The modules that change a host form the action group ``lockstep.k8s.repair``, so ``module_defaults`` can set
    ``fail_on_refusal`` for all of them.
  - roles - Each role lists its variables, commented out, in ``defaults/main.yml``.
  - roles - With ``-vvv``, an unexpected error shows its traceback.

---
breaking_changes:
  - >-
    audit - With a target, ``drain-blocked`` is a blocker for whatever would stop a drain, such as a closed budget, a pod with
    no controller or an emptyDir. Give the audit the upgrade's ``lockstep_drain_options``, or waive the object.
  - >-
    audit - With a target, the new check ``admission-refused`` blocks if a webhook, a policy, a quota or Pod Security refuses
    kubeadm's writes. A ``lockstep_kubeconfig`` that may only read makes it unknown; give an administrator's, or waive it.
  - >-
    modules - ``node_info`` no longer lists disruption budgets, so ``fleet_audit`` alone skips ``drain-blocked``. Use the role ``audit``.
minor_changes:
  - >-
    audit - The new check ``webhook-at-risk`` warns of a webhook that fails closed and whose backends one drain would take away.
  - >-
    audit - A waiver can name one API object with ``object``, and each finding in ``report.json`` has that key.
  - >-
    audit - One 429 or 500 from the API server is retried.
  - >-
    upgrade - A drain that is waiting says for what. One that cannot succeed is refused before the Node is cordoned.

---
scenario:
  name: etcd_snapshot
  # Each run saves a new snapshot, so a second one stands in for the test of idempotence.
  test_sequence: [prepare, converge, side_effect, verify]

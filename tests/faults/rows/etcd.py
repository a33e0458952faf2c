# SPDX-License-Identifier: GPL-3.0-or-later
"""An etcd that takes no writes, and a disk that cannot hold its snapshot."""

from tests.faults.fault import Fault
from tests.faults.scenes import SINGLE, SNAPSHOT
from tests.faults.steps import ETCD, SNAPSHOTS


def _alarm(action):
    return f"""
member=$({ETCD}/status -d '{{}}' | sed -E 's/.*"member_id":"([0-9]+)".*/\\1/')
{ETCD}/alarm -d '{{"action": "{action}", "alarm": "NOSPACE", "memberID": "'$member'"}}'
"""


def _disk(size):
    return f"mkdir -p {SNAPSHOTS}; mount -t tmpfs -o size={size},mode=700 tmpfs {SNAPSHOTS}", f"umount {SNAPSHOTS}"


# fmt: off
ROWS = (
    Fault("no-space", "etcd-alarm", SINGLE, "etcd has the alarm `NOSPACE`.",
          _alarm("ACTIVATE"), _alarm("DEACTIVATE"), cause="database space exceeded"),
    Fault("small-disk", "disk-space", SNAPSHOT, "The snapshots' file system has 256 KiB.", *_disk("256k"),
          cause="No space left"),
    Fault("fit-etcd", None, SNAPSHOT, "Together: that file system has 2 GiB; the alarm was raised, and is cleared.",
          _alarm("ACTIVATE") + _alarm("DEACTIVATE") + _disk("2g")[0], _disk("2g")[1]),
)
# fmt: on

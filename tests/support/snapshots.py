"""Requests for a snapshot of etcd."""


def snapshot_request(directory, day=1, **changes):
    """By default for the host's files alone, which needs no etcd."""
    return {
        "directory": str(directory),
        "time": f"202701{day:02}T000000Z",
        "keep": 3,
        "pinned": False,
        "etcd": False,
        "paths": [],
        "versions": {"API server": "1.33.4", "etcd": "3.5.21-0"},
        "target": "1.34.3",
        "begun": False,
        "resumes": True,
        "kubeadm_copies": False,
        "reserve": 0,
        **changes,
    }

"""Run the playbook `mirror` against registries that a test owns. Its default source is on the internet."""

import shutil
import tempfile
from pathlib import Path

from tests.support import live, playbooks


def mirror_in_lab(lab, *args, **variables):
    """skopeo runs inside the lab's network, which has no route out, and where registry.k8s.io is the lab's."""
    with tempfile.TemporaryDirectory() as directory:
        hosts, wrapper = Path(directory, "hosts"), Path(directory, "skopeo")
        hosts.write_text(lab.read("cp1", "/etc/hosts"))
        inside = f'mount --bind {hosts} /etc/hosts && exec {shutil.which("skopeo")} "$@"'
        enter = f"nsenter --net={lab.directory}/net unshare --mount"
        wrapper.write_text(f"#!/bin/sh\nno_proxy='*' NO_PROXY='*' exec {enter} sh -c '{inside}' sh \"$@\"\n")
        wrapper.chmod(0o755)
        ours = {"lockstep_mirror_from": "registry.k8s.io", "lockstep_mirror_ca_file": live.CACHE / "keys/ca.crt"}
        path = f"{directory}:{playbooks.environment()['PATH']}"
        return lab.playbook("mirror", *args, env={"PATH": path}, **{**ours, **variables})

# SPDX-License-Identifier: GPL-3.0-or-later
"""Run the target's kubeadm on a copy of /etc/kubernetes. A dry run prints whole API objects, which stay on the node."""

import os
import re
from typing import TYPE_CHECKING, Dict, List

from .._common._process import NodeError
from ._enclosure import Enclosure, Program, Volume

if TYPE_CHECKING:
    from .._common._protocol import KubeadmAnswer, KubeadmTrial

_SECONDS = 180  # kubeadm waits for a minute before some of its refusals
_MEMORY = 768 << 20
_DIRECTORY = "/etc/kubernetes"
_STDOUT = "stdout"
_MANIFESTS = ("etcd.yaml", "kube-apiserver.yaml", "kube-controller-manager.yaml", "kube-scheduler.yaml")
_OF_INIT = {
    **{name: f"{_DIRECTORY}/manifests/{name}" for name in _MANIFESTS},
    **{name: f"/var/lib/kubelet/{name}" for name in ("config.yaml", "kubeadm-flags.env")},
}

# A file's text ends at kubeadm's next line, each of which begins with its phase in brackets.
_PRINTED = re.compile(r'\[dryrun\] Would write file "([^"\n]+)" with content:\n(.*?)(?=^\[|\Z)', re.M | re.S)
_CHATTER = re.compile(r"[IWE]\d{4} \d\d:\d\d:\d\d\.\d+ |\s*\[WARNING |To see the stack trace|\[preflight\] If you know")


def run(request: "KubeadmTrial") -> List["KubeadmAnswer"]:
    answers: List[KubeadmAnswer] = []
    with Enclosure(_SECONDS, _MEMORY, host=True) as enclosure:
        for arguments in request["commands"]:
            answers.append(_answer(enclosure, request, arguments))
            if answers[-1]["complaint"]:
                break
    return answers


def _answer(enclosure: Enclosure, request: "KubeadmTrial", arguments: List[str]) -> "KubeadmAnswer":
    directory = os.path.realpath(_DIRECTORY)
    scratch = directory + "/tmp"
    process = enclosure.start(
        Program(
            ["sh", "-c", 'exec "$@" >"$0"', f"{scratch}/{_STDOUT}", request["program"], *arguments],
            # kubeadm copies its proxy variables into the manifests.
            environment={name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")},
            volumes=[
                Volume(directory, directory, writable=True),
                Volume(scratch, writable=True),
                Volume(request["program"], request["program"]),  # its file system may be noexec
            ],
            files=request["files"],
        )
    )
    status = process.wait(_SECONDS)
    if status is None or status not in range(126):  # from 126 on, it is the shell's
        raise NodeError(f"kubeadm did not start, or did not finish within {_SECONDS} s")
    if status:
        return {"complaint": complaint(process.output()) or f"exit status {status}", "files": {}}
    if arguments[0] == "init":  # its phases leave their files in a temporary directory, and print only some
        left = {os.path.basename(path): data for path, data in process.read_files(scratch).items()}
        files = {path: left[name].decode("utf-8", "replace") for name, path in _OF_INIT.items() if name in left}
        return {"complaint": None, "files": files}
    with open(f"{process.root}{scratch}/{_STDOUT}", encoding="utf-8", errors="replace") as stream:
        return {"complaint": None, "files": printed_files(stream.read())}


def printed_files(stdout: str) -> Dict[str, str]:
    """Older releases put a tab before each line."""
    return {path: re.sub(r"(?m)^\t", "", text) for path, text in _PRINTED.findall(stdout)}


def complaint(stderr: str) -> str:
    """Without its log, its warnings and any stack trace."""
    lines = re.split(r"(?m)^(?:goroutine \d+ |k8s\.io/\S+$)", stderr)[0].splitlines()
    return "\n".join(line for line in lines if line.strip() and not _CHATTER.match(line))[-20000:]

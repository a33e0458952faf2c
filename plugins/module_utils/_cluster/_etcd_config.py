# SPDX-License-Identifier: GPL-3.0-or-later
"""Where this host's files say that etcd is, and which credentials reach it."""

import contextlib
import os
import re
from typing import Dict, List, NamedTuple, Optional, Tuple

from .._common._process import NodeError
from . import _kubeconfig

MANIFESTS = "/etc/kubernetes/manifests"
ENVIRONMENT_FILE = "/etc/etcd.env"  # of kubespray's etcd service

# `--name=value`, or the name and the value as two items of a list.
_FLAG = re.compile(r"""--([a-z-]+)(?:=|["']?(?:\s+-\s+|,\s*)["']?(?=[\w/]))([^\s"']+)""")
_VARIABLE = re.compile(r"""(?m)^[ \t]*ETCD_([A-Z_]+)=["']?([^\s"']*)""")


class Credentials(NamedTuple):
    """The paths of the files."""

    origin: str  # the file that names them
    authority: Optional[str]
    certificate: Optional[str]
    key: Optional[str]


class Config(NamedTuple):
    endpoints: List[str]  # all that the files name; empty on a host that neither uses nor runs etcd
    own_endpoints: List[str]  # those of the member on this host
    own_peer_urls: List[str]
    credentials: List[Credentials]
    data_directory: Optional[str]
    static_pod: bool


def load() -> Config:
    api_file, api = _static_pod("kube-apiserver", "etcd-servers")
    etcd_file, etcd = _static_pod("etcd", "advertise-client-urls")
    static_pod = bool(etcd)
    if not static_pod and os.path.exists(ENVIRONMENT_FILE):
        variables = _VARIABLE.findall(_text(ENVIRONMENT_FILE))
        etcd_file, etcd = ENVIRONMENT_FILE, {name.lower().replace("_", "-"): value for name, value in variables}
    servers = _urls(api, "etcd-servers")
    own = _urls(etcd, "advertise-client-urls")
    if static_pod or not own:
        # kubeadm points the API server at its own member, whose manifest may have been moved away.
        own = [url for url in _urls(etcd, "listen-client-urls") or servers if is_loopback(url)] + own
    credentials = []
    if api:
        credentials.append(Credentials(api_file, *map(api.get, ("etcd-cafile", "etcd-certfile", "etcd-keyfile"))))
    for prefix in ("", "peer-") if etcd else ():
        # Both kubeadm and kubespray make a member's certificates good for a client too.
        names = ("trusted-ca-file", prefix + "cert-file", prefix + "key-file")
        credentials.append(Credentials(etcd_file, *map(etcd.get, names)))
    return Config(
        endpoints=sorted(set(own + servers), key=(own + servers).index),
        own_endpoints=own,
        own_peer_urls=_urls(etcd, "initial-advertise-peer-urls"),
        credentials=credentials,
        data_directory=etcd.get("data-dir"),
        static_pod=static_pod,
    )


def is_loopback(url: str) -> bool:
    return bool(re.match(r"\w+://(127\.[\d.]+|localhost|\[::1\])(:|/|$)", url))


def _static_pod(name: str, required_flag: str) -> Tuple[str, Dict[str, str]]:
    """The manifest that has `required_flag`, and its flags. The kubelet takes a file of any name."""
    usual = f"{MANIFESTS}/{name}.yaml"
    others: List[str] = []
    with contextlib.suppress(OSError):
        others = [f"{MANIFESTS}/{file}" for file in sorted(os.listdir(MANIFESTS)) if not file.startswith(".")]
    for path in [usual] if usual in others else others:
        try:
            flags = {flag: value.rstrip(",]") for flag, value in _FLAG.findall(_text(path))}
        except NodeError:
            if path == usual:
                raise
            continue
        if required_flag in flags:
            return path, flags
    return usual, {}


def _text(path: str) -> str:
    return re.sub(r"(?m)(?:^|\s)#.*", "", _kubeconfig.read(path).decode("utf-8", "replace"))


def _urls(flags: Dict[str, str], name: str) -> List[str]:
    return [url.rstrip("/") for url in flags.get(name, "").split(",") if url]

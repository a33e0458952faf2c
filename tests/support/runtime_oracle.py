# SPDX-License-Identifier: GPL-3.0-or-later
"""Start a real containerd or CRI-O on a tree of files, and say what it does with them.

    python -m tests.support.runtime_oracle BINARY TREE [--arg=FLAG]... [--env=NAME=VALUE]...

The tree is laid over a throw-away overlay of this machine. The daemon runs there in new network, mount, PID, IPC, UTS
and cgroup namespaces, with loopback alone. It needs root. `ctr`, or conmon, crun and pinns, lie beside BINARY.

The answer has `loads`, `cri_enabled`, `error` (the daemon's words), `reported_driver` (its RuntimeConfig answer),
`settings` (all else that it tells of its configuration), `sandbox_image` and `cgroup_driver`. For containerd the last
two are observed: the image that a new pod makes it pull, and the options that it hands a stand-in for runc's shim.
"""

import argparse
import contextlib
import fcntl
import hashlib
import io
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from plugins.module_utils._runtime import _cri
from plugins.module_utils._runtime._grpc import CallFailed, call
from plugins.module_utils._runtime._protobuf import Message, field
from plugins.plugin_utils._formats.toml.toml_places import loads

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = Path("/run/oracle/bin")
STAND_INS = Path("/run/oracle/stand-ins")
LOG = Path("/run/oracle/daemon.log")
SHIM_INPUT = Path("/run/oracle/shim-input")
SOCKET = "/run/oracle/daemon.sock"
CRI = "/runtime.v1.RuntimeService/"
PATIENCE = 60
_NAMESPACES = ("--net", "--mount", "--pid", "--ipc", "--uts", "--cgroup", "--mount-proc", "--kill-child")
_SET_INTERFACE_FLAGS, _UP_AND_RUNNING = 0x8914, 0x41


def ask(binary, tree, args=(), env=()):
    with tempfile.TemporaryDirectory() as scratch:
        words = [binary, tree, f"--scratch={scratch}", *(f"--arg={x}" for x in args), *(f"--env={x}" for x in env)]
        command = ["unshare", *_NAMESPACES, sys.executable, "-m", "tests.support.runtime_oracle", *words]
        done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, timeout=3 * PATIENCE)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _mount(*args):
    Path(args[-1]).mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", *args], check=True)


def _enter(binary, tree, scratch):
    if os.getpid() != 1 or Path("/proc/net/route").read_text().splitlines()[1:]:
        raise SystemExit("not inside new namespaces")
    _mount("-t", "tmpfs", "tmpfs", scratch)
    upper, work, view = scratch / "upper", scratch / "work", scratch / "view"
    upper.mkdir()
    work.mkdir()
    _mount("-t", "overlay", "-o", f"lowerdir=/,upperdir={upper},workdir={work}", "overlay", view)
    for name in ("run", "tmp", "var/lib", "var/log", "dev", "dev/shm"):
        _mount("-t", "tmpfs", "tmpfs", view / name)
    for name in ("null", "zero", "full", "random", "urandom"):
        os.mknod(view / "dev" / name, 0o20666, os.stat(f"/dev/{name}").st_rdev)
    _mount("-t", "proc", "proc", view / "proc")
    _mount("-o", "bind,ro", view / "proc/sys", view / "proc/sys")
    _mount("-t", "sysfs", "-o", "ro", "sysfs", view / "sys")
    _mount("-t", "cgroup2", "cgroup2", view / "sys/fs/cgroup")
    _mount("-o", "remount,bind,ro", view / "sys/fs/cgroup")
    _mount("-o", "bind,ro", binary.parent, view / PROGRAMS.relative_to("/"))
    shutil.copytree(tree, view / "run/oracle/tree", symlinks=True)
    os.chroot(view)
    os.chdir("/")  # as systemd does; containerd 1.6 resolves globs from here
    for name in ("containerd", "crio", "containers", "cni"):
        shutil.rmtree(f"/etc/{name}", ignore_errors=True)
    shutil.copytree("/run/oracle/tree", "/", symlinks=True, dirs_exist_ok=True)
    Path("/run/systemd/system").mkdir(parents=True)  # how both daemons know a systemd host
    Path("/etc/resolv.conf").unlink(missing_ok=True)
    Path("/etc/resolv.conf").write_text("nameserver 127.0.0.1\n")
    STAND_INS.mkdir()
    shim = STAND_INS / "containerd-shim-runc-v2"
    shim.write_text(f'#!/bin/sh\ncase "$*" in *start) cat >{SHIM_INPUT};; esac\nexit 1\n')
    shim.chmod(0o755)
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING))


def _call(method, request=b""):
    return call(SOCKET, method, request, PATIENCE)


def _comes_up(daemon, method):
    deadline = time.monotonic() + PATIENCE
    while daemon.poll() is None:
        with contextlib.suppress(CallFailed):
            _call(method)
            return True
        assert time.monotonic() < deadline, LOG.read_text()[-2000:]
        time.sleep(0.02)
    return False


def _died():
    return {"loads": False, "error": LOG.read_text(errors="replace").strip()[-400:]}


def _why_no_pod(name):
    """On the host's network, so that no CNI plugin is needed. No pod ever starts here."""
    metadata = field(1, name) + field(2, name) + field(3, "default")
    linux = field(2, field(1, field(1, 2)))
    try:
        _call(CRI + "RunPodSandbox", field(1, field(1, metadata) + field(8, linux)))
    except CallFailed:
        return [line for line in LOG.read_text().splitlines() if "RunPodSandbox" in line][-1].replace('\\"', '"')
    raise AssertionError("a pod started")


def _tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def _import_empty_image(name):
    """With it, a pod gets as far as the shim."""
    files = {"oci-layout": b'{"imageLayoutVersion":"1.0.0"}'}

    def blob(kind, data):
        digest = hashlib.sha256(data).hexdigest()
        files[f"blobs/sha256/{digest}"] = data
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": f"sha256:{digest}", "size": len(data)}

    layer = blob("layer.v1.tar", _tar({"pause": b""}))
    rootfs = {"type": "layers", "diff_ids": [layer["digest"]]}
    config = {"os": "linux", "architecture": "amd64", "config": {"Entrypoint": ["/pause"]}, "rootfs": rootfs}
    body = {"schemaVersion": 2, "config": blob("config.v1+json", json.dumps(config).encode()), "layers": [layer]}
    manifest = blob("manifest.v1+json", json.dumps(body).encode()) | {"annotations": {"io.containerd.image.name": name}}
    files["index.json"] = json.dumps({"schemaVersion": 2, "manifests": [manifest]}).encode()
    command = ["ctr", "-a", SOCKET, "-n", "k8s.io", "images", "import", "-"]
    subprocess.run(command, input=_tar(files), stdout=subprocess.DEVNULL, timeout=PATIENCE, check=True)
    deadline = time.monotonic() + PATIENCE
    while not _cri.Runtime(SOCKET, PATIENCE).image(name):
        assert time.monotonic() < deadline, f"CRI does not see {name}"
        time.sleep(0.02)


def _shim_driver():
    """SystemdCgroup is field 9 of the runc options, which follow their type's name."""
    _, found, rest = SHIM_INPUT.read_bytes().partition(b"containerd.runc.v1.Options")
    return "systemd" if found and Message(rest).message(2).number(9) else "cgroupfs"


def _ask_containerd(daemon, binary, args):
    listing = _call("/containerd.services.introspection.v1.Introspection/Plugins").messages(1)
    errors = {f"{plugin.text(1)}.{plugin.text(2)}": plugin.message(7).text(2) for plugin in listing}
    if errors.get("io.containerd.grpc.v1.cri", "disabled"):
        return {"cri_enabled": False, "error": "; ".join(filter(None, (errors[x] for x in errors if ".cri" in x)))}
    if not _comes_up(daemon, CRI + "Version"):
        return _died()
    status = json.loads(_call(CRI + "Status", field(1, True)).mapping(2)["config"])
    # 2.x leaves the image settings out of its status. 1.x dumps nothing without a main file.
    dump = subprocess.run([binary, *args, "config", "dump"], capture_output=True, text=True).stdout
    images = loads(dump).get("plugins", {}).get("io.containerd.cri.v1.images", {})
    status.pop("sandboxImage", None)
    (images.get("pinned_images") or {}).pop("sandbox", None)
    answer = {"cri_enabled": True, "settings": {"status": status, "images": images}}
    answer["reported_driver"] = _cri.Runtime(SOCKET, PATIENCE).cgroup_driver()
    error = _why_no_pod("first")
    if asked := re.search(r'failed to (?:get sandbox|pull) image "(.*?)": ', error):
        answer["sandbox_image"] = asked[1]
    if pulled := re.search(r'failed to pull and unpack image "(.*?)": ', error):
        _import_empty_image(pulled[1])
        error = _why_no_pod("second")
    return answer | ({"cgroup_driver": _shim_driver()} if SHIM_INPUT.exists() else {"error": error})


def _ask_crio():
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE)
        connection.connect(SOCKET)
        connection.sendall(b"GET /config HTTP/1.0\r\n\r\n")
        config = loads(connection.makefile("rb").read().partition(b"\r\n\r\n")[2].decode())["crio"]
    image = config["image"].pop("pause_image")
    config["image"]["pinned_images"].remove(image)  # CRI-O adds it by itself
    return {
        "cri_enabled": True,
        "sandbox_image": image,
        "cgroup_driver": config["runtime"]["cgroup_manager"],
        "reported_driver": _cri.Runtime(SOCKET, PATIENCE).cgroup_driver(),
        "settings": config,
    }


def _findings_of(name, args, env):
    """This is PID 1, so its exit ends the daemon."""
    binary, is_crio = PROGRAMS / name, name == "crio"
    os.environ.clear()
    os.environ.update(PATH=f"{STAND_INS}:{PROGRAMS}:/usr/bin:/bin", HOME="/root")
    own = ["--listen", SOCKET, "--disable-hostport-mapping"] if is_crio else ["--address", SOCKET, "--log-level=info"]
    variables = os.environ | dict(pair.split("=", 1) for pair in env)
    with LOG.open("wb") as log:
        daemon = subprocess.Popen([binary, *own, *args], stdout=log, stderr=log, env=variables)
    answer = {"loads": True, "cri_enabled": None, "sandbox_image": None, "cgroup_driver": None}
    if not _comes_up(daemon, CRI + "Version" if is_crio else "/containerd.services.version.v1.Version/Version"):
        return answer | _died()
    return answer | (_ask_crio() if is_crio else _ask_containerd(daemon, binary, args))


def _main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument("tree", type=lambda path: Path(path).resolve())
    parser.add_argument("--arg", action="append", default=[])
    parser.add_argument("--env", action="append", default=[])
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.scratch is None:
        return ask(options.binary, options.tree, options.arg, options.env)
    _enter(options.binary, options.tree, options.scratch)
    return _findings_of(options.binary.name, options.arg, options.env)


if __name__ == "__main__":
    print(json.dumps(_main(), indent=2))

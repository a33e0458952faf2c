# SPDX-License-Identifier: GPL-3.0-or-later
"""Make up runtime configurations from a seed: mostly ones that load, in every way of writing TOML."""

import json
import random
import re

from tests.support.runtimes import CONFIG

OLD, IMAGES, RUNTIME = "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.images", "io.containerd.cri.v1.runtime"


def containerd_files(seed, newest_version):
    rng = random.Random(seed)
    drop_ins = rng.sample(["10-a.toml", "9-b.toml", ".c.toml", "d.toml.bak"], rng.choice([0, 0, 1, 1, 2]))
    version = rng.choice([None, 1, 2, 2, 2, newest_version, newest_version, newest_version + rng.choice([0, 0, 1])])
    main = _containerd_file(rng, "main", version)
    if drop_ins and rng.random() < 0.9:
        main["imports"] = rng.choice([["/etc/containerd/conf.d/*.toml"], ["conf.d/*"], [f"conf.d/{drop_ins[0]}"]])
    files = {CONFIG: written(rng, main)}
    for index, name in enumerate(drop_ins):
        own = version if rng.random() < 0.6 else rng.choice([None, 2, newest_version])
        files[f"/etc/containerd/conf.d/{name}"] = written(rng, _containerd_file(rng, f"drop-in-{index}", own))
    return files


def _containerd_file(rng, label, version):
    file = {"version": version} if version else {}
    usual = {None: "cri", 1: "cri", 2: OLD}.get(version, "new")
    for layout in {usual: 1, rng.choice([usual, usual, usual, OLD, "new"]): 1}:
        image, registry, runtime = f"registry.example.com/{label}/{layout[-3:]}:1", _registry(rng), _runtime(rng)
        if layout == "new":
            pinned = _some(rng, 0.6, {"pinned_images": {"sandbox": image}})
            plugins = {IMAGES: pinned | registry, RUNTIME: runtime}
        else:
            plugins = {layout: _some(rng, 0.6, {_spelled(rng, "sandbox_image"): image}) | registry | runtime}
        file["plugins"] = file.get("plugins", {}) | {name: table for name, table in plugins.items() if table}
    file |= _some(rng, 0.1, {"disabled_plugins": [rng.choice(["cri", OLD, IMAGES, "io.containerd.internal.v1.opt"])]})
    return file | _some(rng, 0.08, {"required_plugins": [rng.choice(["cri", OLD])]})


def _registry(rng):
    mirrors = rng.choice([{}, {"docker.io": {"endpoint": ["https://mirror.example.com"]}}])
    table = _some(rng, 0.25, {"config_path": rng.choice(["", "/etc/containerd/certs.d"])})
    table |= _some(rng, 0.15, {"mirrors": mirrors})
    table |= _some(rng, 0.08, {"configs": {"example.com": {"tls": {"insecure_skip_verify": True}}}})
    odd = rng.choice([{"max_concurrent_downloads": x} for x in (5, "5", 5.0)] + [{"image_pull_progress_timeout": "5"}])
    return ({"registry": table} if table else {}) | _some(rng, 0.08, odd)


def _runtime(rng):
    names = rng.choice([["runc"], ["runc"], ["runc"], ["runc", "crun"], ["runc", "crun"], ["crun"], []])
    containerd = _some(rng, 0.7, {"runtimes": {name: _handler(rng) for name in names}})
    containerd |= _some(rng, 0.2, {_spelled(rng, "default_runtime_name"): rng.choice([*names, "runc"])})
    odd = [{"systemd_cgroup": True}, {"enable_selinux": 0}, {"cni": {"bin_dir": "/x"}}, {"stream_idle_timeout": "1d"}]
    return ({"containerd": containerd} if containerd else {}) | _some(rng, 0.12, rng.choice(odd))


def _handler(rng):
    spellings = ["SystemdCgroup"] * 4 + ["systemdCgroup", "SystemdCGroup", "SYSTEMDCGROUP", "systemd_cgroup"]
    options = {
        rng.choice(spellings): rng.choice([True] * 12 + [False] * 5 + ["true"]) for _ in range(rng.randint(0, 2))
    }
    return _some(rng, 0.9, {"runtime_type": "io.containerd.runc.v2"}) | _some(rng, 0.85, {"options": options})


def crio_files(seed):
    rng = random.Random(seed)
    names = ["10-a.conf", "10-a.conf.bak", "9-b.conf", ".c", "10-a/d.conf", "Z"]
    paths = [f"/etc/crio/crio.conf.d/{name}" for name in rng.sample(names, rng.randint(0, 3))]
    paths += ["/etc/crio/crio.conf"] * (rng.random() < 0.7)
    return {path: written(rng, _crio_file(rng, index)) for index, path in enumerate(paths)}


def _crio_file(rng, index):
    pause = {_spelled(rng, "pause_image"): rng.choice([f"registry.example.com/file-{index}/pause:1"] * 15 + ["A B", 3])}
    runtime = _some(rng, 0.4, {"cgroup_manager": rng.choice(["systemd", "cgroupfs"] * 6 + ["none"])})
    runtime |= _some(rng, 0.2, {"conmon_cgroup": rng.choice(["pod", "", "system.slice", "kube.slice", "x"])})
    runtime |= _some(rng, 0.15, {"default_runtime": rng.choice(["crun", "runc"])})
    handler = _some(rng, 0.5, {"monitor_cgroup": rng.choice(["pod", "kube.slice"])})
    runtime |= _some(rng, 0.25, {"runtimes": {rng.choice(["crun", "runc"]): handler}})
    runtime |= _some(rng, 0.1, rng.choice([pause, {"pids_limit": "9"}, {"pids_limit": 900}]))
    return {"crio": _some(rng, 0.6, {_spelled(rng, "image"): pause}) | _some(rng, 0.8, {"runtime": runtime})}


def _some(rng, chance, table):
    return table if rng.random() < chance else {}


def _spelled(rng, key):
    return key if rng.random() < 0.85 else rng.choice([key.upper(), key.title()])


def written(rng, values):
    """As TOML, each table under a header, inline or in dotted keys."""
    quote, indent = rng.choice('""\''), rng.choice(["", "  ", "\t"])

    def key(*parts):
        return ".".join(part if re.fullmatch(r"[\w-]+", part) else f"{quote}{part}{quote}" for part in parts)

    def value(item):
        if isinstance(item, dict):
            return "{ " + ", ".join(f"{key(name)} = {value(inner)}" for name, inner in item.items()) + " }"
        return json.dumps(item).replace('"', quote)

    def dotted(keys, item):
        if not (isinstance(item, dict) and item):
            return [f"{indent}{key(*keys)} = {value(item)}{rng.choice(['', '', '  # [a] = { b, c'])}"]
        return [line for name, inner in item.items() for line in dotted((*keys, name), inner)]

    def section(keys, table):
        own, below = [], []
        for name, item in table.items():
            style = rng.choice(["header"] * 8 + ["inline", "dotted"]) if isinstance(item, dict) else "dotted"
            if style == "header":
                below += section((*keys, name), item)
            else:
                own += dotted((name,), item) if style == "dotted" else [f"{indent}{key(name)} = {value(item)}"]
        needed = keys and (own or not below or rng.random() < 0.3)
        return ["", f"[{key(*keys)}]"] * bool(needed) + own + below

    newline = rng.choice(["\n", "\n", "\n", "\r\n"])
    return newline.join(["# sandbox_image = 'x'", *section((), values)]) + rng.choice([newline, newline, ""])

# SPDX-License-Identifier: GPL-3.0-or-later
"""Generated services, and our edits of them, give under the real systemd what we say they give."""

import base64
import io
import json
import os
import random
import tarfile

import pytest

from plugins.plugin_utils._base.errors import CannotRepair
from plugins.plugin_utils._formats.flags import tokens
from plugins.plugin_utils._formats.systemd.edit_environment import set_variable
from plugins.plugin_utils._formats.systemd.edit_flags import remove_flag, set_flag
from plugins.plugin_utils._formats.systemd.systemd import read_service
from plugins.plugin_utils._model.files import Files
from tests.support import units

COUNT = int(os.environ.get("UNIT_COUNT") or 150)
SHOW = """#!/bin/sh
for word; do printf '%s\\0' "$word"; done
printf 'ENVIRONMENT\\0'
exec cat /proc/$$/environ
"""
START = f"""
import base64, json, os, subprocess, sys, time
names = sys.argv[1:]
subprocess.run(["systemctl", "daemon-reload"], check=True)
subprocess.run(["systemctl", "start", *names], stderr=subprocess.DEVNULL)
while subprocess.run(["systemctl", "is-active", "--quiet", *names]).returncode == 0:
    time.sleep(0.2)
paths = {{name: f"{units.FILES_DIRECTORY}/{{name}}.out" for name in names}}
print(json.dumps({{n: base64.b64encode(open(p, "rb").read()).decode() for n, p in paths.items() if os.path.exists(p)}}))
"""
CLEAN = f"""
rm -rf {units.PROGRAM} {units.FILES_DIRECTORY} /etc/systemd/system/lockstep[0-9]* /run/systemd/system/lockstep[0-9]* \\
    /usr/lib/systemd/system/lockstep[0-9]* /usr/local/lib/systemd/system/lockstep[0-9]*
systemctl reset-failed 'lockstep[0-9]*'
"""
VALUES = ("new", "registry.example.com:5000/pause:3.10", "a b", "100%", "$HOME", 'say "x"', "it's", "back\\slash", "é")


def really(lab, root, names):
    """By name, the arguments and variables that systemd gives. A service that does not start is left out."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path in root.rglob("*"):
            if path.is_symlink() or path.is_file():
                tar.add(path, str(path.relative_to(root)))
    try:
        lab.put("worker1", units.PROGRAM, SHOW, 0o755)
        lab.run("worker1", "tar -C / -xf-", stdin=packed.getvalue())
        outputs = json.loads(lab.run("worker1", "python3", "-c", START, *names))
    finally:
        lab.run("worker1", CLEAN + "systemctl daemon-reload")
    found = {}
    for name, output in outputs.items():
        words = base64.b64decode(output).decode("utf-8", "surrogateescape").split("\0")
        if "ENVIRONMENT" in words:
            end = words.index("ENVIRONMENT")
            variables = dict(word.partition("=")[::2] for word in words[end + 1 :])
            found[name] = words[:end], {key: variables[key] for key in units.VARIABLES if key in variables}
    return found


def ours(files, name):
    service = read_service(files, name)
    if service.problem:
        return None
    variables = {key: each.value for key, each in service.environment.items() if key in units.VARIABLES}
    return [word.value for word in service.words[1:]], variables


def of_tree(root, hostname):
    files = Files.of_tree(str(root))
    return files.with_edits({"/etc/hostname": hostname.encode()})


@pytest.fixture(scope="module", params=[1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3, 4))])
def batch(request, spare, tmp_path_factory):
    root = tmp_path_factory.mktemp("units")
    services = units.services(COUNT, request.param)
    for files in services.values():
        units.write(root, files)
    return root, services, really(spare, root, services), spare.run("worker1", "hostname")


def test_reading(batch):
    root, services, real, hostname = batch
    assert COUNT / 2 < len(real) < COUNT, "the batch must hold services that start and services that do not"
    wrong = {name: (ours(of_tree(root, hostname), name), real.get(name), services[name]) for name in services}
    wrong = {name: each for name, each in wrong.items() if each[0] != each[1]}
    assert not wrong, f"{len(wrong)} differ; ours, systemd's and the files of the first: {next(iter(wrong.values()))}"


def pairs(words):
    return [(token.name, token.value) for token in tokens(words)]


def test_edits(batch, spare, tmp_path):
    root, services, real, hostname = batch
    intents, refused = {}, []
    for name in real:
        files = of_tree(root, hostname)
        choose = random.Random(name).choice
        intent = choose(["set", "set", "remove", "variable"]), choose([*units.FLAGS, "four"]), choose(VALUES)
        action, flag, value = intent
        try:
            if action == "set":
                edits = set_flag(files, name, flag, value)
            else:
                edits = remove_flag(files, name, flag) if action == "remove" else set_variable(files, name, "B", value)
        except CannotRepair:
            refused.append((name, intent))
            continue
        intents[name] = intent
        units.write(tmp_path, {**services[name], **edits})
    assert len(refused) <= len(real) / 20, refused

    edited = really(spare, tmp_path, intents)
    for name, (action, flag, value) in intents.items():
        (old_words, old_variables), (words, variables) = real[name], edited[name]
        if action == "variable":
            assert variables == {**old_variables, "B": value}, name
        elif action == "set":
            assert dict(pairs(words))[flag] == value, name
            assert [pair for pair in pairs(words) if pair[0] != flag] == [p for p in pairs(old_words) if p[0] != flag]
        else:
            gone = [range(token.first, token.last + 1) for token in tokens(old_words) if token.name == flag]
            assert words == [word for at, word in enumerate(old_words) if not any(at in each for each in gone)], name

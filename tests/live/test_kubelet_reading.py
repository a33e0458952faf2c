# SPDX-License-Identifier: GPL-3.0-or-later
"""What we say of a command line or a config file is what the real kubelet says."""

import json
import random
import re

import pytest

from plugins.plugin_utils._data import components, schemas
from plugins.plugin_utils._model.evidence import Evidence
from plugins.plugin_utils._model.files import Files
from plugins.plugin_utils._read.kubelet.kubelet import read_kubelet

SERIES = (1, 33)
DIRECTORY = "/tmp/lockstep-kubelet"
HEAD = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
RUN = f"""
import json, pathlib, shutil, subprocess, sys
replies = []
for args, files in json.load(sys.stdin):
    for path, text in files.items():
        pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(path).write_bytes(text.encode())
    done = subprocess.run(["kubelet", *args], capture_output=True, text=True, timeout=30)
    shutil.rmtree("{DIRECTORY}", ignore_errors=True)
    replies.append([done.returncode, "\\n".join(line for line in done.stderr.splitlines() if line[:2] != "  ")])
print(json.dumps(replies))
"""
# The kubelet refuses this only after it has loaded its files and set its gates, and so never starts.
STOP = "--oom-score-adj=5000"
STOPPED = "(--oom-score-adj) 5000"


def really(lab, cases):
    return json.loads(lab.run("worker1", "python3", "-c", RUN, stdin=json.dumps(cases)))


def ours(directory, args, files):
    unit = "[Service]\nExecStart=/usr/bin/kubelet " + " ".join(f'"{word}"' for word in args)
    edits = {path: text.encode() for path, text in {**files, "/etc/systemd/system/kubelet.service": unit}.items()}
    evidence = Evidence(Files.of_tree(str(directory)).with_edits(edits), versions={"kubelet": "1.33.4"})
    return read_kubelet(evidence, joined=False)


def starts(kubelet):
    flags = [components.flag_refusal("kubelet", flag.name, SERIES) for flag in kubelet.flags]
    set_gates = kubelet.gates + kubelet.hidden_gates
    gates = [components.gate_refusal("kubelet", gate.name, gate.enabled, SERIES) for gate in set_gates]
    return not (kubelet.problem or any(flags) or any(gates))


def command_line(choose):
    values = {
        "rotate-certificates": ["true", "F", "yes", "", "--max-pods=1"],
        "seccomp-default": ["false", "1"],
        "max-pods": ["110", "0x10", "-1", "1_0", "08", "1.5", "many", ""],
        "sync-frequency": ["1m", "1h30m", "0", "1.5s", "30", "1d", ".s"],
        "hostname-override": ["node", "--x", "a b", ""],
        "feature-gates": ["RotateKubeletServerCertificate=true,", " NodeSwap = t", "NodeSwap", "NodeSwap=on", ""],
        "network-plugin": ["cni"],
        "v": ["2"],
    }
    words = []
    for _ in range(choose([1, 1, 2])):
        name = choose(list(values))
        value = choose(values[name])
        flag = "--" + choose([name, name, name.replace("-", "_")])
        words += choose(
            [[f"{flag}={value}"]] * 4 + [[flag, value]] * 2 + [[flag], ["-v2"], ["-v", "3"], [f"-{name}={value}"]]
        )
    return words


def test_command_lines(spare, tmp_path):
    lines = [command_line(random.Random(seed).choice) for seed in range(50)]
    lines = [line for line in lines if "--v" not in line]  # its value, a log level, is a type that we do not judge
    replies = really(spare, [(["--version", *line], {}) for line in lines])
    assert {status == 0 for status, _ in replies} == {True, False}
    wrong = [
        (line, said[-200:])
        for line, (status, said) in zip(lines, replies, strict=True)
        if starts(ours(tmp_path, line, {})) != (status == 0)
    ]
    assert not wrong


CONFIGS = {
    "plain": HEAD + "maxPods: 50\n",
    "crlf-and-bom": "\ufeff" + (HEAD + "maxPods: 50\n").replace("\n", "\r\n"),
    "json": json.dumps({"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}, indent="\t"),
    "empty": "",
    "comment-only": "# nothing\n",
    "no-kind": "apiVersion: kubelet.config.k8s.io/v1beta1\n",
    "other-version": HEAD.replace("v1beta1", "v1"),
    "capital-kind": HEAD.replace("kind", "Kind"),
    "unknown-field": HEAD + "noSuchField: 1\n",
    "other-case-is-unknown": HEAD + "MaxPods: many\n",
    "twice": HEAD + "maxPods: 1\nmaxPods: 2\n",
    "twice-the-first-wrong": HEAD + "maxPods: x\nmaxPods: 2\n",
    "second-document": HEAD + "---\nmaxPods: [\n",
    "tab": HEAD + "evictionHard:\n\tmemory.available: 1Gi\n",
    "quoted-number": HEAD + 'maxPods: "50"\n',
    "whole-float": HEAD + "maxPods: 5e1\n",
    "y": HEAD + "failSwapOn: n\n",
    "quoted-bool": HEAD + 'failSwapOn: "false"\n',
    "null": HEAD + "maxPods:\nfeatureGates:\n",
    "null-duration": HEAD + "syncFrequency:\n",
    "bare-duration": HEAD + "syncFrequency: 0\n",
    "number-in-map": HEAD + "kubeReserved: {cpu: 1}\n",
    "text-for-list": HEAD + "clusterDNS: 10.96.0.10\n",
    "anchor": HEAD + "kubeReserved: &r {cpu: '1'}\nsystemReserved: {<<: *r}\n",
    "removed-gate": HEAD + "featureGates: {DynamicKubeletConfig: false}\n",
    "locked-gate": HEAD + "featureGates: {SidecarContainers: false}\n",
    "locked-gate-at-its-value": HEAD + "featureGates: {SidecarContainers: true}\n",
}


def assert_agreement(lab, directory, cases):
    replies = really(lab, [([*args, STOP], files) for args, files in cases.values()])
    wrong = {
        name: said[-300:]
        for (name, case), (_, said) in zip(cases.items(), replies, strict=True)
        if starts(ours(directory, *case)) != (STOPPED in said)
    }
    assert not wrong


def with_config(text):
    return [f"--config={DIRECTORY}/config.yaml"], {f"{DIRECTORY}/config.yaml": text}


def with_directory(drop_ins, main=HEAD):
    args, files = with_config(main)
    return [*args, f"--config-dir={DIRECTORY}/d"], files | {
        f"{DIRECTORY}/d/{name}": text for name, text in drop_ins.items()
    }


def test_config_files(spare, tmp_path):
    gate = HEAD + "featureGates: {SidecarContainers: false}\n"
    args, files = with_config(gate)
    cases = {name: with_config(text) for name, text in CONFIGS.items()} | {
        "no-directory": with_directory({}),
        "drop-in-without-kind": with_directory({"a.conf": "maxPods: 1\n"}),
        "empty-drop-in": with_directory({"a.conf": ""}),
        "not-a-drop-in": with_directory({"a.yaml": "[", "a.conf.bak": "["}),
        "wrong-type-in-drop-in": with_directory({"a.conf": HEAD + "maxPods: x\n"}),
        "drop-in-takes-a-gate-away": with_directory(
            {"a.conf": HEAD + "featureGates: {SidecarContainers: null}\n"}, gate
        ),
        "flag-hides-a-gate": ([*args, "--feature-gates=SidecarContainers=true"], files),
    }
    assert_agreement(spare, tmp_path, cases)


@pytest.mark.slow
def test_the_type_of_every_listed_field(spare, tmp_path):
    fields = schemas.types()[schemas.of_kind("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration")]
    cases = {}
    for name in sorted(fields.keys() - {"apiVersion", "kind"}):
        kind = fields[name].removeprefix("optional ")
        wrong = "x" if "int" in kind or kind == "float" else "1"
        cases[f"{name} as another type"] = with_config(f"{HEAD}{name}: {wrong}\n")
    assert_agreement(spare, tmp_path, cases)


def test_the_order_of_drop_ins(spare, tmp_path):
    names = ["10.conf", "9.conf", "Z.conf", "a/z.conf", "a.conf", ".b.conf", "z.yaml"]
    cases = []
    for seed in range(8):
        chosen = random.Random(seed).sample(names, 3)
        cases.append(with_directory({name: f"{HEAD}healthzPort: {70001 + names.index(name)}\n" for name in chosen}))
    for case, (_, said) in zip(cases, really(spare, cases), strict=True):
        assert ours(tmp_path, *case).config["healthzPort"] == int(re.search(r"healthz-port\) (\d+)", said)[1])


def test_a_name_outside_the_data_is_asked_of_the_binary(spare):
    question = "node-ip no-such-flag version rotate-certificates /usr/bin/kubelet"
    assert spare.call("worker1", "_kubelet_flags.refused", question) == ["no-such-flag"]

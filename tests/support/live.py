# SPDX-License-Identifier: GPL-3.0-or-later
"""Drive a lab of real nodes from a test. The fixtures that hand one out are in tests/live/conftest.py."""

import contextlib
import functools
import io
import json
import os
import subprocess
import tarfile
import time
from pathlib import Path

from plugins.module_utils._common._process import NodeError
from plugins.plugin_utils._checks._registry import all_checks
from plugins.plugin_utils._policy.fleet import build_fleet
from plugins.plugin_utils._policy.probes import cluster as questions
from plugins.plugin_utils._read.node import read_node
from plugins.plugin_utils._read.probes import with_probes
from plugins.plugin_utils._read.round_trips import fetch_until_complete, first_round_trip
from plugins.plugin_utils._variables.options import parse_options
from tests.support import playbooks
from tests.support.checks import run_check

PROJECT = Path(__file__).resolve().parents[2]
LAB = PROJECT / "tests/lab/lab"
LAB_HOME = Path(os.environ.get("LAB_HOME") or "/var/tmp/lab")
CACHE = LAB_HOME / "cache"
NODE_CODE = "/opt/lockstep-test"
PYTHON = playbooks.NODE_PYTHON or "python3"  # runs the node code that tests call directly

_CALL = """
import importlib, json, sys
from module_utils._common._process import NodeError
module, function = sys.argv[1].rsplit(".", 1)
try:
    reply = {"value": getattr(importlib.import_module(module), function)(*json.load(sys.stdin))}
except NodeError as error:
    reply = {"error": str(error)}
json.dump(reply, sys.stdout)
"""


def wait_for(what, ready, seconds=60):
    """Return the first true value of `ready()`, or fail the test."""
    deadline = time.monotonic() + seconds
    while not (value := ready()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.5)
    return value


def qualified(function):
    """The whole name of a function of the node code, such as `_cri.describe`. Its files have unique names."""
    module, name = function.split(".")
    [path] = (PROJECT / "plugins/module_utils").rglob(f"{module}.py")
    return ".".join([*path.relative_to(PROJECT / "plugins").with_suffix("").parts, name])


@functools.cache
def _node_code():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path in (PROJECT / "plugins/module_utils").rglob("*.py"):
            tar.add(path, path.relative_to(PROJECT / "plugins"))
    return packed.getvalue()


class Lab:
    """One lab, by name. Nodes are called cp1, cp2, worker1, light1 and so on."""

    def __init__(self, name):
        self.name = name
        self.directory = LAB_HOME / "run" / name
        self._have_code = set()

    @property
    def is_up(self):
        return (self.directory / "state.json").exists()

    def lab(self, *args):
        """Run a command of tests/lab/lab, as in `lab("push", "registry.lab/k8s")`, and return its output."""
        return self._spawn(args).stdout.decode()

    def run(self, node, *argv, stdin=""):
        """Run a command as root and return its output; fail the test if it fails. A single word is a shell script."""
        return self._exec(node, argv, stdin, check=True).stdout.decode()

    def attempt(self, node, *argv, stdin=""):
        """Like `run`, for a command that may fail: returns a CompletedProcess with text."""
        done = self._exec(node, argv, stdin, check=False)
        return subprocess.CompletedProcess(argv, done.returncode, done.stdout.decode(), done.stderr.decode())

    def put(self, node, path, content, mode=None):
        """Write text or bytes to a file, making its directories."""
        self.run(node, "sh", "-c", 'mkdir -p "${1%/*}/" && cat >"$1"', "sh", path, stdin=content)
        if mode is not None:
            self.run(node, "chmod", f"{mode:o}", path)

    def read(self, node, path):
        """A file's text, with its line endings as they are."""
        return self.run(node, "cat", path)

    def exists(self, node, path):
        return self.attempt(node, "test", "-e", path).returncode == 0

    @contextlib.contextmanager
    def preserved(self, node, *paths, then=None):
        """Put files or directories back as they were (or remove them) on leaving, and run the script `then`."""
        # overlayfs may change a directory when it is first listed, which tar would take for a writer.
        pack = 'find "$@" >/dev/null 2>&1; tar -cPf- --ignore-failed-read "$@"'
        saved = self._exec(node, ["sh", "-c", pack, "sh", *paths], "", check=True).stdout
        try:
            yield
        finally:
            self.run(node, "sh", "-c", 'rm -rf "$@" && tar -xPf-', "sh", *paths, stdin=saved)
            if then:
                self.run(node, then)

    def kubectl(self, *args, stdin=""):
        return self.run("cp1", "kubectl", "--kubeconfig=/etc/kubernetes/admin.conf", *args, stdin=stdin)

    @property
    def inventory(self):
        """The path of an Ansible inventory of all nodes."""
        path = self.directory / "inventory.ini"
        if not path.exists():  # `down` removes it
            path.write_text(self.lab("inventory"))
        return path

    def playbook(self, name, *args, **variables):
        """Run a playbook on the lab with --become, and return a `playbooks.Run`. Variables go by their full names."""
        return playbooks.play(name, self.inventory, "--become", *args, **variables)

    def survey(self, node, **options):
        """A node as an audit reads it: its Node and its Evidence. Options are lockstep_* variables, less the prefix."""
        parsed = parse_options(options, node)
        collect = functools.partial(self.call, node, "_collect.collect")
        evidence = first_round_trip(collect, parsed)
        return fetch_until_complete(evidence, collect, "/", lambda: read_node(node, evidence, parsed)), evidence

    def verdicts(self, check_ids, hosts=("cp1",), **options):
        """What cluster checks say, by check id, once the hosts have put their questions to the API server."""
        parsed = parse_options({"target_version": "1.34.3", **options}, "all")
        nodes = []
        for host in build_fleet([(self.survey(name, **options)[0], parsed) for name in hosts], time.time()).judged:
            needed = questions.needs(host)
            reply = self.call(host.name, "_probe.probe", {"cluster": questions.request(host, needed)}) if needed else {}
            nodes.append((with_probes(host.node, reply), parsed))
        [cluster] = build_fleet(nodes, time.time()).clusters
        return {name: run_check(all_checks()[name], cluster) for name in check_ids}

    def evidence(self, node, **options):
        return self.survey(node, **options)[1]

    def call(self, node, function, *args):
        """Call node code there, as in `call("cp1", "_cri.describe", endpoint)`. Its NodeError is raised here."""
        argv = ["env", f"PYTHONPATH={self.node_code(node)}", PYTHON, "-c", _CALL, qualified(function)]
        reply = json.loads(self.run(node, *argv, stdin=json.dumps(args)))
        if "error" in reply:
            raise NodeError(reply["error"])
        return reply["value"]

    def node_code(self, node):
        """Copy the node code there, and return the directory from which `import module_utils._host._fs` works."""
        if node not in self._have_code:
            self.run(node, f"rm -rf {NODE_CODE} && mkdir {NODE_CODE} && tar -C {NODE_CODE} -xf-", stdin=_node_code())
            if playbooks.NODE_PYTHON:
                prefix = Path(PYTHON).parents[1]
                packed = subprocess.check_output(["tar", "-cPf-", "--exclude=test", "--exclude=site-packages", prefix])
                self.run(node, "tar", "-xPf-", stdin=packed)
            self._have_code.add(node)
        return NODE_CODE

    def _exec(self, node, argv, stdin, check):
        words = ["sh", "-ec", *argv] if len(argv) == 1 else argv
        return self._spawn(["exec", node, *words], stdin.encode() if isinstance(stdin, str) else stdin, check)

    def _spawn(self, args, stdin=b"", check=True):
        env = os.environ | {"LAB_NAME": self.name}
        done = subprocess.run([LAB, *map(str, args)], input=stdin, capture_output=True, env=env, timeout=900)
        if check and done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace")[-4000:]
            raise AssertionError(f"exit {done.returncode} from lab {' '.join(map(str, args))[:300]}\n{output}")
        return done


@contextlib.contextmanager
def started(suffix, *, init=False, image_repository=None, keep=False, **options):
    """Start the lab `$LAB_NAME-suffix`. With `keep`, one that is up is used as it is, and it stays up."""
    lab = Lab(f"{os.environ.get('LAB_NAME') or 'test'}{os.environ.get('PYTEST_XDIST_WORKER', '')}-{suffix}")
    if keep and lab.is_up:
        yield lab
        return
    lab.lab("down")  # what a killed run left
    ready = False
    try:
        lab.lab("up", *_flags(options))
        if image_repository:
            lab.lab("push", image_repository)
        if init:
            lab.lab("init", *_flags({"image_repository": image_repository} if image_repository else {}))
            lab.lab("join")
        ready = True
        yield lab
    finally:
        if not (keep and ready):
            lab.lab("down")


def _flags(options):
    for name, value in options.items():
        for one in value if isinstance(value, list | tuple) else [value]:
            yield f"--{name.replace('_', '-')}" + ("" if one is True else f"={one}")

# SPDX-License-Identifier: GPL-3.0-or-later
"""The enclosure under a real systemd: what a program can do in it, its self-test, and its end.

Nodes share the machine's kernel, so no test writes to a sysctl or a cgroup: `test -w` asks without writing.
"""

import functools

import pytest

from plugins.module_utils._common._process import NodeError
from tests.support import live
from tests.support.enclosure import leftovers, on_node, script

NODE = "cp1"
VOLUME = r"""
mkdir -p /srv/volume && cd /srv/volume
echo secret >key && chown 1000 key && chmod 600 key
truncate -s 9M large && mkfifo fifo && ln -s /etc/hostname link
"""
UNFILTERED = {"SystemCallFilter": None, "RestrictAddressFamilies": None, "RestrictNamespaces": None}
CGROUPS_OPEN = {"ProtectKernelTunables": "no", "ProtectControlGroups": "no", "ReadOnlyPaths": "/proc/sys"}


@pytest.fixture
def inside(cluster):
    with cluster.preserved(NODE, "/srv/volume", "/opt/altered"):
        cluster.run(NODE, VOLUME)
        yield functools.partial(on_node, cluster, NODE)
    assert leftovers(cluster, NODE) == ""


def test_a_program_has_copies_of_its_volumes_and_nothing_else_of_the_host(cluster, inside):
    _, output = inside("""
        listener = socket.socket(socket.AF_UNIX)
        listener.bind("/srv/volume/kms.sock")
        volumes = [Volume("/ro", "/srv/volume"), Volume("/rw", "/srv/volume", True), Volume("/absent", "/srv/none")]
        return shell('''exec 2>/dev/null
            echo /ro/* /etc/* /absent* /proc/[0-9]* "$(</ro/key)" "$(</given/file)"
            for path in /ro/key /ro/large /ro/link /rw/key /rw/large /proc/sys/kernel/pid_max /sys/fs/cgroup/*/; do
                test -w $path && echo writable $path
            done
            echo changed >/rw/key; test -s /ro/large && ! test -s /rw/large && echo large
            : </dev/tcp/127.0.0.1/6443 || echo no API server''', volumes=volumes, files={"/given/file": "text"})
    """)
    assert output.splitlines() == [
        "/ro/key /ro/large /ro/link /etc/* /absent* /proc/1 secret text",
        "writable /rw/key",
        "writable /rw/large",
        "large",
        "no API server",
    ]
    assert cluster.read(NODE, "/srv/volume/key") == "secret\n"
    assert "no API server" not in cluster.run(NODE, "journalctl --no-pager -n 200")


def test_on_the_host_a_program_reads_everything_and_writes_only_copies(cluster, inside):
    output, written = inside("""
        volumes = [Volume(path, path, True) for path in ("/srv/volume", "/var/lib/absent/deep")]
        text = '''cat /srv/volume/key /etc/given; systemctl is-active kubelet; : </dev/tcp/127.0.0.1/6443
            echo new | tee /srv/volume/key /var/lib/absent/deep/x $TMPDIR/x >/dev/null
            find /etc/hosts /run /tmp /root /var/lib/kubelet /proc/1/root/etc -maxdepth 0 -writable 2>/dev/null'''
        with Enclosure(60, 512 << 20, host=True) as enclosure:
            process = enclosure.start(Program(["bash", "-c", text], volumes=volumes, files={"/etc/given": "given "}))
            process.wait(50)
            return process.output(), process.read_files("/srv/volume")["key"].decode()
    """)
    assert (output, written) == ("secret\ngiven active\n", "new\n")
    assert cluster.run(NODE, "cat /srv/volume/key; find /etc/given /var/lib/absent 2>/dev/null || :") == "secret\n"


def test_programs_from_images_share_a_loopback_with_the_nodes_addresses(cluster, inside):
    state = "ctr -n k8s.io snapshots ls; ctr -n k8s.io containers ls; ctr -n k8s.io leases ls; ip address; ip route"
    before = cluster.run(NODE, state)
    image = cluster.run(NODE, "sed -n 's/ *image: //p' /etc/kubernetes/manifests/etcd.yaml").strip()
    assert inside(f"""
        image = image_files({{"name": "containerd", "endpoint": "/run/containerd/containerd.sock"}}, "{image}")
        urls = ["--%s-client-urls=http://192.0.2.7:2379" % kind for kind in ("listen", "advertise")]
        with Enclosure(60, 512 << 20, ["192.0.2.7"]) as enclosure:
            hosts = [Volume("/etc/hosts", "/etc/hosts")]
            etcd = enclosure.start(Program(["etcd", "--data-dir=/data", *urls], {{}}, image, hosts, user=(7, 7)))
            text = "until : </dev/tcp/192.0.2.7/2379; do read -t 0.1 <> <(:); done; ! test -e /data"
            other = enclosure.start(Program(["/bin/bash", "-c", text]))
            absent = enclosure.start(Program(["absent"], image=image))
            statuses = [other.wait(50), absent.wait(50), etcd.poll()]
            enclosure.inside(lambda: socket.create_connection(("192.0.2.7", 2379), 5).close())
            etcd.stop()
            return [*statuses, etcd.poll()]
    """) == [0, 127, None, -9]
    assert cluster.run(NODE, state) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "properties", "fault"),
    [
        (False, {"PrivateNetwork": "no"}, "the host's network"),
        (False, {"MemoryMax": "infinity"}, "memory is not capped"),
        (False, {"CPUQuota": ""}, "CPU time is not capped"),
        (False, {"TasksMax": "infinity"}, "tasks is not capped"),
        (False, {"RuntimeMaxSec": "infinity"}, "its time is not capped"),
        (False, {"OOMScoreAdjust": "0"}, "OOM killer"),
        (False, {"KillMode": "process"}, "would outlive it"),
        (False, {"NoNewPrivileges": "no"}, "gain privileges"),
        (False, UNFILTERED | {"ProtectKernelTunables": "no"}, "not filtered"),
        (False, {"ProtectKernelTunables": "no", "BindReadOnlyPaths": None}, "write to /proc/sys"),
        (False, CGROUPS_OPEN, "write to /sys/fs/cgroup"),
        (True, {"ProtectSystem": "no"}, "write to .*/etc"),
        (True, {"ProtectHome": "no"}, "write to .*/root"),
        (True, {"ReadOnlyPaths": ""}, "write to /run"),
    ],
)
def test_the_self_test_finds_each_setting_that_systemd_leaves_out(inside, host, properties, fault):
    with pytest.raises(NodeError, match=f"failed its self-test: .*{fault}"):
        inside(f"""
            properties = dict(_enclosure._PROPERTIES, **{properties})
            _enclosure._PROPERTIES = {{name: value for name, value in properties.items() if value is not None}}
            return shell(":", Enclosure(60, 512 << 20, host={host}))
        """)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "edit", "fault"),
    [
        ("_supervisor.py", "s/_linux.NEW_PIDS/0/", "sees the host's processes"),
        ("_supervisor.py", "/_linux.become/d", "has capabilities"),
        ("_root.py", "s/size={SPACE}/size=0/", "space is not capped"),
        ("_root.py", '/bind("\\/proc"/d', "write to /proc"),
        ("_root.py", "s/ISREG(status.st_mode) and .*:/ISFIFO(status.st_mode):/", "reach /volume/fifo"),
        ("_root.py", "s/ISREG(status.st_mode) and .*:/ISSOCK(status.st_mode):/", "reach /volume/kms.sock"),
    ],
)
def test_the_self_test_finds_each_step_of_ours_that_is_left_out(cluster, inside, file, edit, fault):
    cluster.run(NODE, "cp", "-rT", cluster.node_code(NODE), "/opt/altered")
    cluster.run(NODE, "sed", "-i", edit, f"/opt/altered/module_utils/_rehearsal/{file}")
    body = """
        socket.socket(socket.AF_UNIX).bind("/srv/volume/kms.sock")
        return shell(":", volumes=[Volume("/volume", "/srv/volume")])
    """
    with pytest.raises(NodeError, match=f"failed its self-test: .*{fault}"):
        inside(body, "/opt/altered")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("'read <> <(:)', Enclosure(5, 512 << 20)", "stopped before the end"),
        ("'printf -v x %200000000s', Enclosure(60, 64 << 20)", "out of memory|stopped before the end"),
        ("'/bin/cat /dev/zero >/full', volumes=[Volume('/bin/cat', '/bin/cat')]", "writable space"),
        ("':', volumes=[Volume('/')]", "nothing can be mounted on /"),
    ],
)
def test_a_cap_is_a_trial_that_cannot_be_made_and_no_refusal(inside, arguments, reason):
    with pytest.raises(NodeError, match=reason):
        inside(f"return shell({arguments})")


@pytest.mark.slow
def test_long_output_keeps_whole_lines_of_its_start_and_its_end(inside):
    _, output = inside("""return shell('for n in {1..5000}; do printf "%1000s\\\\n" $n; done')""")
    lines = output.splitlines()
    assert (len(output) <= 2 << 20, {*map(len, lines)}, int(lines[0]), int(lines[-1])) == (True, {1000}, 1, 5000)


@pytest.mark.parametrize("host", [False, True])
def test_nothing_outlives_a_module_that_is_killed(cluster, host):
    body = f"""
        with Enclosure(3600, 512 << 20, host={host}) as enclosure:
            process = enclosure.start(Program(["/bin/bash", "-c", "trap '' TERM HUP; echo up; read <> <(:)"]))
            while not process.output():
                time.sleep(0.05)
            print(process.output(), flush=True)
            os.kill(os.getpid(), signal.SIGKILL)
    """
    path = f"PYTHONPATH={cluster.node_code(NODE)}"
    assert cluster.attempt(NODE, "env", path, live.PYTHON, "-", stdin=script(body)).stdout.split() == ["up"]
    live.wait_for("the enclosure to end", lambda: not leftovers(cluster, NODE))

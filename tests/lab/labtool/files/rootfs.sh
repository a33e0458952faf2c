#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Runs once, inside the new root file system, and makes it a lab node.
set -eu
useradd --create-home --shell /bin/bash lab
echo 'lab ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/lab
chmod 440 /etc/sudoers.d/lab
install -d -o lab -g lab -m 700 /home/lab/.ssh
install -o lab -g lab -m 600 /tmp/client.pub /home/lab/.ssh/authorized_keys
rm -f /etc/ssh/ssh_host_*
install -m 600 /tmp/host /etc/ssh/ssh_host_ed25519_key
echo 'HostKey /etc/ssh/ssh_host_ed25519_key' >/etc/ssh/sshd_config.d/lab.conf
install -m 644 /tmp/ca.crt /usr/local/share/ca-certificates/lab.crt
update-ca-certificates
rm -f /tmp/client.pub /tmp/host /tmp/ca.crt

update-alternatives --set iptables /usr/sbin/iptables-legacy
update-alternatives --set ip6tables /usr/sbin/ip6tables-legacy
mkdir -p /opt/cni /lib/modules /etc/systemd/journald.conf.d
ln -s /usr/lib/cni /opt/cni/bin
printf '[Journal]\nReadKMsg=no\nAudit=\nStorage=volatile\n' >/etc/systemd/journald.conf.d/lab.conf

# Nothing in a node manages the shared kernel, the disk or a terminal.
systemctl mask systemd-sysctl.service systemd-modules-load.service systemd-binfmt.service \
    proc-sys-fs-binfmt_misc.automount systemd-pstore.service systemd-journald-audit.socket \
    sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount dev-hugepages.mount \
    sys-fs-fuse-connections.mount systemd-remount-fs.service modprobe@.service getty.target \
    console-getty.service systemd-logind.service fstrim.timer e2scrub_all.timer \
    e2scrub_reap.service apt-daily.timer apt-daily-upgrade.timer
systemctl set-default multi-user.target

rm -f /etc/apt/sources.list /etc/apt/sources.list.d/* /etc/apt/apt.conf.d/99mmdebstrap
rm -f /etc/resolv.conf
echo 'nameserver 127.0.0.1' >/etc/resolv.conf
echo 'LANG=C.UTF-8' >/etc/default/locale

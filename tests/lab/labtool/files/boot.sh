#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Runs as PID 1 in a node's new namespaces, prepares them and becomes systemd.
# Every mount made here is private to the node and ends with it.
set -eu
dir=$1 rootfs=$2 netns=$3 name=$4
[ $$ = 1 ] || { echo "boot.sh is started by 'lab up' only" >&2; exit 1; }

read -r pid _ </proc/self/stat
echo "$pid" >"$dir/pid"

ip link add eth0 type veth peer name "v-$name" netns "$netns"
nsenter --net="$netns" ip link set "v-$name" master br0 up
ip -batch "$dir/network"
echo "$name" >/proc/sys/kernel/hostname

mount -t overlay overlay -o "lowerdir=$rootfs,upperdir=$dir/upper,workdir=$dir/scratch,volatile" "$dir/root"
cd "$dir/root"
# Overlay snapshots cannot sit on an overlay, and kubelet wants a real disk to measure.
for data in containerd kubelet; do
    mkdir -p "$dir/$data" "var/lib/$data"
    mount --bind "$dir/$data" "var/lib/$data"
done

mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
mkdir dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=0666,mode=620,gid=5 devpts dev/pts
ln -s pts/ptmx dev/ptmx
# kubelet insists on /dev/kmsg; it gets a second /dev/null.
for device in null:1:3 kmsg:1:3 console:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0; do
    numbers=${device#*:}
    mknod -m 666 "dev/${device%%:*}" c "${numbers%:*}" "${numbers#*:}"
done

# Host-wide settings are read-only. proc/sys/net belongs to the node's own namespace.
mount -t proc proc proc
mount --bind proc/sys proc/sys
mount --bind proc/sys/net proc/sys/net
mount -o remount,bind,ro proc/sys
[ ! -e proc/sysrq-trigger ] || mount --bind dev/null proc/sysrq-trigger
echo 1 >proc/sys/net/ipv4/ip_forward
# kubelet refuses to start unless it reads these values, so it reads them from plain files.
mkdir run/lab
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    key=${setting%=*}
    echo "${setting#*=}" >"run/lab/${key##*/}"
    mount --bind "run/lab/${key##*/}" "proc/sys/$key"
done

# In the cgroup namespace, each hierarchy's root is the node's own cgroup.
mount -t sysfs -o ro sysfs sys
mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
while read -r type options target; do
    mkdir -p ".$target"
    mount -t "$type" -o "$options" "$type" ".$target"
done <"$dir/cgroups"

mkdir .old
pivot_root . .old
cd /
umount -l /.old
rmdir /.old
mount --make-rshared /
exec env -i container=lab setpriv --bounding-set=-sys_time,-sys_module,-sys_rawio,-sys_boot /lib/systemd/systemd

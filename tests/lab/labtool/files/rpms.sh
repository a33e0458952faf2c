#!/bin/sh
# SPDX-License-Identifier: GPL-3.0-or-later
# Repacks the Kubernetes debs of one version as an rpm repository. Runs in a mount namespace of its own.
set -eu
rootfs=$1 cache=$2 work=$3 out=$4 revision=$5 version=$6

mkdir -p "$work/upper" "$work/scratch" "$work/root"
mount -t overlay overlay -o "lowerdir=$rootfs,upperdir=$work/upper,workdir=$work/scratch,volatile" "$work/root"
cd "$work/root"
mkdir out
mount --bind "$out" out
mount --bind /dev/null dev/null
for deb in "$cache"/dnf/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink
done
inside() { chroot . env -i PATH=/usr/sbin:/usr/bin HOME=/root "$@"; }

for name in kubeadm kubectl kubelet; do
    dpkg-deb --extract "$cache/kubernetes/$version/${name}_"*.deb tree
    # The rpms keep the kubelet's extra arguments in /etc/sysconfig.
    [ ! -d tree/etc/default ] || mv tree/etc/default tree/etc/sysconfig
    find tree -name '*.conf' -exec sed -i s,/etc/default/,/etc/sysconfig/, {} +
    {
        printf 'Name: %s\nVersion: %s\nRelease: %s\n' "$name" "$version" "$revision"
        printf 'Summary: repacked for the lab\nLicense: Apache-2.0\nAutoReqProv: no\n%%description\n%%files\n'
        find tree -type f -printf '/%P\n' | sed 's,^/etc/,%config(noreplace) &,'
    } >package.spec
    inside rpmbuild --quiet -bb --buildroot /tree --define '_binary_payload w.ufdio' --define '_build_id_links none' \
        --define '_rpmdir /out' /package.spec
    rm -rf tree
done
inside createrepo_c --quiet /out

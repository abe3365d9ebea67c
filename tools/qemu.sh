#!/usr/bin/env bash
# Runs a linux/arm64 program under qemu. So that the program can start itself
# again, qemu is registered with the kernel, in a namespace that ends with it
# (Linux 6.7 or later). It suits `go test -exec`.
#
# Usage: tools/qemu.sh PROGRAM [ARGUMENT...]
set -euo pipefail
export PATH=$PATH:/usr/bin:/bin

if [[ $1 != --unshared ]]; then
	exec unshare --user --map-root-user --mount "$0" --unshared "$@"
fi
shift

mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
exec "$@"

#!/usr/bin/env bash
# Runs a program of the Debian 13 root at DEVICEMCP_DEBIAN13, in the same folder.
# It sees this machine's processes, devices and temporary files, this checkout
# and the test data. The mounts are its own, and end with it.
#
# Usage, as root: tools/in-debian13.sh PROGRAM [ARGUMENT...]
set -euo pipefail
export PATH=$PATH:/usr/sbin:/usr/bin:/sbin:/bin
root=${DEVICEMCP_DEBIAN13:?names no root; make setup builds one}

if [[ $1 != --unshared ]]; then
	exec unshare --mount "$0" --unshared "$@"
fi
shift

checkout=$(cd "$(dirname "$0")/.." && pwd)
for folder in /proc /sys /dev /tmp "${TMPDIR-}" "$checkout" "${DEVICEMCP_TESTDATA-}"; do
	[[ -d $folder ]] || continue
	folder=$(realpath "$folder")
	mkdir -p "$root$folder"
	mount --rbind "$folder" "$root$folder"
done
exec chroot "$root" /usr/bin/env --chdir="$PWD" "$@"

#!/usr/bin/env bash
# Builds a Debian 13 root in DIR from the machine's own Debian mirror. It holds
# what Debian 12 lacks: GNOME 48, KWin 6.3 and a Wine that can run Go programs.
#
# Usage, as root: tools/debian13.sh DIR
set -euo pipefail
root=$1

packages=(
	wine wine64 mingw-w64-common
	gnome-shell ibus kwin-wayland xwayland dbus-daemon at-spi2-core libgl1-mesa-dri
	python3-gi gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt6 qt6-wayland
	fonts-dejavu-core wl-clipboard
)

[[ $(cat "$root/.packages" 2>/dev/null) == "${packages[*]}" ]] && exit

# A machine that already has every package may have no lists yet.
apt-get update -qq
# shellcheck disable=SC2016 # the field is apt's, not the shell's
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Created-By: Packages' | sort -u | sed -n 1p)

rm -rf --one-file-system "$root"
mkdir -p "$(dirname "$root")"
mmdebstrap --quiet --mode=root --variant=apt --include="${packages[*]}" \
	--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
	--dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-unsafe-io \
	trixie "$root" "$mirror"
echo "${packages[*]}" >"$root/.packages"

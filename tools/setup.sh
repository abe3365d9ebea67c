#!/usr/bin/env bash
# Installs the outside programs that the tests and linters use: Debian's builds,
# and in DIR conda-forge's where Debian has none. With "bench" it installs the
# peers that only the benchmarks run.
#
# Usage: tools/setup.sh DIR [bench]
set -euo pipefail
dir=$1
cd "$(dirname "$0")"
sudo=
((EUID == 0)) || sudo=sudo

debian() {
	local missing=() package
	for package; do
		[[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	$sudo apt-get update -qq
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

conda_forge() {
	local prefix=$1
	shift
	[[ $(cat "$prefix/.packages" 2>/dev/null) == "$*" ]] && return
	local verb=create
	[[ -d $prefix/conda-meta ]] && verb=install
	micromamba $verb -y -q -p "$prefix" --override-channels -c conda-forge "$@"
	echo "$*" >"$prefix/.packages"
}

for program in apt-get micromamba; do
	command -v $program >/dev/null || {
		echo "make setup needs $program. Elsewhere, install the programs that $0 lists by hand." >&2
		exit 1
	}
done

if [[ ${2-} == bench ]]; then
	debian imagemagick time
	conda_forge "$dir-open3d" open3d=0.19.0
	exit
fi

debian git gcc libc6-dev python3 procps iproute2 chromium zbar-tools \
	xvfb openbox at-spi2-core dbus dbus-x11 zenity mousepad tesseract-ocr fonts-dejavu-core fonts-liberation2 \
	xdotool xclip x11-xkb-utils x11-xserver-utils x11-utils
# For reading the plans that we draw.
debian python3-ezdxf poppler-utils
# The apps of make test-desktop.
debian libreoffice-calc libreoffice-writer libreoffice-gtk3 firefox-esr keepassxc thunar xfce4-terminal konsole xterm \
	gnome-text-editor focuswriter qt6-qpa-plugins xfwm4 xfconf adwaita-icon-theme \
	python3-gi gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt6
# The Wayland desktops of make test-desktop.
debian gnome-shell ibus kwin-wayland kwin-style-breeze sway swaylock xwayland libgl1-mesa-dri qt6-wayland foot \
	suckless-tools qml-module-qtquick2 qml-module-qtquick-window2
# For running what we ship to other systems.
debian mmdebstrap debian-archive-keyring qemu-user-static unzip gcc-mingw-w64-x86-64-win32
$sudo ./debian13.sh "$dir-debian13"
conda_forge "$dir" golangci-lint=2.12.2 actionlint=1.7.12 nodejs=22 libpdal-core libpdal-e57
for package in clients js; do
	(cd $package && PATH=$dir/bin:$PATH npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
done

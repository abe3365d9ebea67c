#!/usr/bin/env bash
# Runs a Windows program under Debian 13's Wine, in the prefix at WINEPREFIX,
# which must be a temporary folder. It suits `go test -exec`.
#
# Usage, as root: tools/wine.sh PROGRAM [ARGUMENT...]
set -euo pipefail
: "${WINEPREFIX:?names no folder}"
export WINEDEBUG=-all LANG=C.UTF-8 WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe=d"
exec "$(dirname "$0")/in-debian13.sh" /usr/lib/wine/wine64 "$@"

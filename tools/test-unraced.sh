#!/usr/bin/env bash
# Runs the tests that a run with the race detector leaves out.
set -euo pipefail
format='{{$dir := .Dir}}{{range .TestGoFiles}}{{$dir}}/{{.}}
{{end}}{{range .XTestGoFiles}}{{$dir}}/{{.}}
{{end}}'
files=$(comm -23 <(go list -f "$format" "$@" | sort) <(go list -tags race -f "$format" "$@" | sort))
[[ $files ]] || exit 0
mapfile -t files <<<"$files"
mapfile -t packages < <(dirname "${files[@]}" | sort -u)
tests=$(sed -En 's/^func ((Test|Fuzz)\w*)\(.*/\1/p' "${files[@]}" | paste -sd '|')
go test -count=1 -run "^($tests)\$" "${packages[@]}"

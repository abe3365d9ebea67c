#!/usr/bin/env bash
# Usage: tools/fuzz.sh TIME PACKAGE...   Runs every fuzz target for TIME each.
set -euo pipefail
time=$1
shift
go list -f '{{.Dir}}' "$@" | while read -r dir; do
	for target in $(grep -Esho '^func Fuzz\w+' "$dir"/*_test.go | cut -c6-); do
		echo "$target"
		go test -run '^$' -fuzz "^$target\$" -fuzztime "$time" "$dir" | tail -n 40 | grep -v '^fuzz: .*gathering'
	done
done

#!/usr/bin/env bash
# Usage: tools/fuzz.sh TIME PACKAGE...   Runs every fuzz target for TIME each.
set -euo pipefail
time=$1
shift
go list -f '{{.Dir}}' "$@" | while read -r dir; do
	for target in $(grep -Esho '^func Fuzz\w+' "$dir"/*_test.go | cut -c6-); do
		echo "$target"
		# By default, shrinking one new input may take a minute of that time.
		go test -run '^$' -fuzz "^$target\$" -fuzztime "$time" -fuzzminimizetime 100x "$dir" | tail -n 40 | grep -v '^fuzz: .*gathering'
	done
done

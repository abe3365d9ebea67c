#!/usr/bin/env bash
# Tidies each module named. On main no go.mod may mention shared, and plain
# `go mod tidy` would pin it, so this works on a copy that points at the folder.
set -euo pipefail
cd "$(dirname "$0")/.."
shared=$(cd shared && GOWORK=off go list -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go work sync
export GOWORK=off
for module; do (
	cd "$module"
	touch go.sum
	cp go.mod go.sum "$scratch"
	[[ $module == shared ]] || go mod edit -require="$shared@v0.0.0" -replace="$shared=../shared" "$scratch/go.mod"
	go mod tidy -modfile="$scratch/go.mod"
	go mod edit -droprequire="$shared" -dropreplace="$shared" "$scratch/go.mod"
	cp "$scratch"/go.{mod,sum} .
) done

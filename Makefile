# demo, install and test need only Go; `make setup` installs what the rest needs.
# SERVERS=lineus narrows demo, install and dist to one server.

SERVERS ?= lineus trimblex9 hands
MODULES := shared lineus trimblex9 hands tools
# The slowest tests go first, so that they do not end up running alone.
PACKAGES ?= ./tools/checks ./trimblex9/internal/bridge/web work
PROGRAMS ?= $(HOME)/.cache/devicemcp/programs
COMMANDS = $(foreach server,$(SERVERS),./$(server)/cmd/$(server)-mcp)

export PATH := $(PROGRAMS)/bin:$(PATH)
export DEVICEMCP_DEBIAN13 ?= $(PROGRAMS)-debian13
export CGO_ENABLED := 0
# With -trimpath everywhere, tests and release builds share one build cache.
export GOFLAGS := $(sort $(shell go env GOFLAGS) -trimpath)
# The linter's cache names files by their full paths, so checkouts cannot share one.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/.lint-cache

.PHONY: demo build install test test-desktop test-tasks test-shipped setup setup-bench lint lint-js fmt tidy docs bench fuzz dist

demo: build
	@for server in $(SERVERS); do bin/$$server-mcp demo --out demo-out/$$server && echo || exit; done
	@echo "All the pictures are under $(CURDIR)/demo-out"

build:
	go build -o bin/ $(COMMANDS)

install:
	go install $(COMMANDS)

# RACE=1 adds the race detector. Tests too heavy for it are in files tagged
# !race, and then get a run of their own.
test:
ifdef RACE
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -vet=off -count=1 $(PACKAGES)
	tools/test-unraced.sh $(PACKAGES)
else
	go test -count=1 $(PACKAGES)
endif

# The tests that are tagged desktop, each on a desktop of its own. Among them is
# each of the whole tasks in real apps, done in one way.
DESKTOP_PACKAGES := ./hands/internal/realapps ./hands/cmd/hands-mcp
DESKTOP_TESTS = $(shell grep -l '^//go:build.*desktop' $(DESKTOP_PACKAGES:=/*_test.go) | xargs grep -oh '^func Test\w*' | cut -c6- | paste -sd'|' -)
test-desktop:
	go run ./tools/cmd/retest '^($(DESKTOP_TESTS))$$' '$(DESKTOP_PACKAGES)' -tags desktop -count=1 -p 2 -parallel 2 -timeout 40m

# Every task in every way, on X11 idle and loaded, and on GNOME.
test-tasks:
	go test -tags desktop -count=1 -parallel 2 -timeout 3h -run '^TestTasks' ./hands/internal/realapps -args -all

# What users install: from main, from a release, and for Windows and arm64 under Wine and qemu.
test-shipped:
	go test -tags shipped -count=1 -timeout 30m -run '^TestShipped' ./tools/checks

setup:
	tools/setup.sh "$(PROGRAMS)"

setup-bench: setup
	tools/setup.sh "$(PROGRAMS)" bench

# Nothing that is compiled for another system is run, so it is not optimised.
QUICK := -gcflags='all=-N -l -dwarf=false'
lint: lint-js
	go vet work
	GOOS=darwin GOARCH=arm64 go vet $(QUICK) work
	GOOS=darwin GOARCH=amd64 go vet $(QUICK) ./hands/...
	GOOS=darwin GOARCH=arm64 go build $(QUICK) -o /dev/null ./hands/cmd/hands-mcp
	GOOS=darwin GOARCH=amd64 go build $(QUICK) -o /dev/null ./hands/cmd/hands-mcp
	GOOS=windows GOARCH=amd64 go vet $(QUICK) work
	golangci-lint run $(MODULES:%=./%/...)
	GOOS=darwin GOARCH=arm64 GOFLAGS="$(GOFLAGS) '$(subst ',,$(QUICK))'" golangci-lint run ./hands/internal/desktop/...
	GOOS=windows GOARCH=amd64 GOFLAGS="$(GOFLAGS) '$(subst ',,$(QUICK))'" golangci-lint run ./hands/internal/desktop/... ./hands/internal/plugin ./hands/internal/winapps ./shared/filedir
	actionlint

lint-js:
	tools/js/node_modules/.bin/eslint --config tools/js/eslint.config.js .
	tools/js/node_modules/.bin/tsc -p tools/js

fmt:
	golangci-lint fmt $(MODULES:%=./%/...)

tidy:
	tools/tidy.sh $(MODULES)

docs:
	go run ./tools/cmd/docgen

bench: export OPEN3D_PYTHON ?= $(PROGRAMS)-open3d/bin/python
bench:
	go test -p 1 -tags desktop -run '^$$' -bench . -benchmem -timeout 1h $(PACKAGES)

FUZZTIME ?= 1m
fuzz:
	tools/fuzz.sh $(FUZZTIME) $(PACKAGES)

VERSION ?= 0.0.0-dev
dist:
	go run ./tools/cmd/dist -version $(VERSION) $(SERVERS)

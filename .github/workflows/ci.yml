name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # Debian, so that the packages are those of `make setup`. The mDNS test
    # makes a network namespace of its own.
    container:
      image: golang:1.26-bookworm
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v4
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq && apt-get install -y -qq bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # The third-party test files are not here, so the tests that need them skip.
      - run: env -u CI bash .ci/run
  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.work
          cache-dependency-path: '*/go.sum'
      - run: |
          choco install tesseract --no-progress
          Add-Content $env:GITHUB_PATH 'C:\Program Files\Tesseract-OCR'
      - run: go test -count=1 -tags desktop -v ./hands/internal/winapps
      - run: go test -count=1 -short ./shared/audit ./shared/config ./shared/filedir ./shared/filelock

version: "2"
run:
  tests: true
  build-tags: [desktop, shipped]
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
    - golines
  settings:
    golines:
      max-len: 120
      tab-len: 1
      reformat-tags: false
      shorten-comments: false
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

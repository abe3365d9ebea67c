name: macOS self-test
on:
  workflow_dispatch:
  push:
    branches: [main]
    paths: ["hands/**", ".github/workflows/macos.yml"]
permissions:
  contents: read
jobs:
  self-test:
    runs-on: macos-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.work
          cache: false
      - run: CGO_ENABLED=0 go build -o hands-mcp ./hands/cmd/hands-mcp
      - run: ./hands-mcp doctor --self-test --yes

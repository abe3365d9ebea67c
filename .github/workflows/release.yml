name: Release
on:
  push:
    tags: ["lineus/v*", "trimblex9/v*", "hands/v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    container:
      image: golang:1.26-bookworm
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt apparmor=unconfined
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq && apt-get install -y -qq bzip2 gh
          echo "SERVER=${GITHUB_REF_NAME%%/*}" >>"$GITHUB_ENV"
          echo "VERSION=${GITHUB_REF_NAME#*/v}" >>"$GITHUB_ENV"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make setup
      # The third-party test files are not here, so the tests that need them skip.
      - run: env -u CI make test RACE=1 PACKAGES="./shared/... ./$SERVER/..."
      - run: make dist SERVERS="$SERVER" VERSION="$VERSION"
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v version="$VERSION" '/^## / { on = $2 == version; next } on' "$SERVER/CHANGELOG.md" >notes.md
          # This makes a second tag, with no slash, which the MCP registry needs in a bundle's URL.
          gh release create "$SERVER-v$VERSION" --target "$(git rev-parse HEAD)" \
            --title "$SERVER-mcp $VERSION" --notes-file notes.md "dist/$SERVER"/*

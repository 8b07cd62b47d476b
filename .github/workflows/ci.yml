name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, scripts/test -R unit && scripts/check-sanitized --quick]
    container:
      image: debian:12
      # --init reaps the processes that tests kill. Chromium needs more shared memory than 64 MiB.
      options: --init --shm-size 1g
    steps:
      # Without git, the next step unpacks an archive, in which .ci/run cannot list the sources.
      - name: Install git
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v7
      # The scripts install GCC, CMake, Node.js and Intel's CPU runtime with it.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: ${{ matrix.command }}

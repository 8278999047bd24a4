name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    # The make targets install what they need, and are tested on this release of Debian.
    container: debian:12
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test, lint, lowest, sanitize]
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git make ca-certificates bzip2
      - uses: actions/checkout@v4
      # Debian 12's own compiler and CMake are too old. With --sysroot, conda-forge's GCC finds Debian's libraries.
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: gxx=16 cmake=4.4
          init-shell: none
      - run: |
          tools=$MAMBA_ROOT_PREFIX/envs/tools
          for name in c++ g++; do
            printf '#!/bin/sh\nexec %s --sysroot=/ "$@"\n' "$tools/bin/x86_64-conda-linux-gnu-g++" > /usr/local/bin/$name
            chmod +x /usr/local/bin/$name
          done
          ln -s "$tools/bin/cmake" "$tools/bin/ctest" /usr/local/bin
          ln -sf "$tools/lib/libstdc++.so.6" /usr/local/lib && ldconfig
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # With Chromium installed, the tests of the report pages are not skipped.
      - run: scripts/install-packages check
      - run: make ${{ matrix.target }}

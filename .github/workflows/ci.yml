name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  debian:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates curl bzip2
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  consumer:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2022, macos-latest] # MSVC and Apple Clang
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: cmake -S tests/toolchains/consumer -B build -DHOW=subdirectory -DLOCATION="$GITHUB_WORKSPACE"
      - run: cmake --build build --config Release
      - run: ctest --test-dir build --build-config Release --output-on-failure --no-tests=error

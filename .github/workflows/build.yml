name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    # The app needs a C library at least as new as the one that it was built with.
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo env "PATH=$PATH" "LD_LIBRARY_PATH=$LD_LIBRARY_PATH" bash .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: linviz-linux
          path: |
            dist/*.tar.gz
            dist/*.deb
          if-no-files-found: error

  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: macos
            program: dist/linviz.app/Contents/MacOS/linviz
          - system: windows
            program: dist/linviz/linviz.exe
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python tasks.py test
      - run: python tasks.py package
      - run: ${{ matrix.program }} check
      - uses: actions/upload-artifact@v4
        with:
          name: linviz-${{ matrix.system }}
          path: dist/*.zip
          if-no-files-found: error

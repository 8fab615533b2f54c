name: Test, build and release

on:
  push:
    branches: [main]
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    # The app needs a C library at least as new as the one that it was built with.
    # This image is Ubuntu 22.04, with glibc 2.35. Qt's wheels need 2.34.
    container: buildpack-deps:jammy
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
        env:
          # The Pythons in the runner's own folder were built for its newer C library.
          AGENT_TOOLSDIRECTORY: /opt/pythons
      - run: bash .ci/run
      - uses: actions/upload-artifact@v7
        with:
          name: linviz-linux
          path: |
            dist/*.tar.gz
            dist/*.deb
          if-no-files-found: error

  newest-python:
    runs-on: ubuntu-24.04
    container: python:3.15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: python3 tasks.py test

  floors:
    runs-on: ubuntu-24.04
    container: python:3.11
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - name: Install Qt's system libraries
        run: python3 -c 'from tools import system; system.provide(system.missing(freezing=False))'
      - run: bash .ci/floors

  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: macos
            program: dist/linviz.app/Contents/MacOS/linviz
          - system: windows
            program: dist/linviz/linviz-cli.exe
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - if: matrix.system == 'windows'
        run: choco install nsis --no-progress -y
      - run: python tasks.py test
      - run: python tasks.py package
      - run: ${{ matrix.program }} check
      - name: Require the installer
        if: matrix.system == 'windows'
        run: ls dist/*-setup.exe
      - uses: actions/upload-artifact@v7
        with:
          name: linviz-${{ matrix.system }}
          path: |
            dist/*.zip
            dist/*-setup.exe
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [linux, newest-python, floors, desktop]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - run: bash .ci/release-notes "$GITHUB_REF_NAME" > "$RUNNER_TEMP/notes.md"
      - uses: actions/download-artifact@v8
        with:
          pattern: linviz-*
          path: dist
          merge-multiple: true
      - run: >-
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag
          --title "linviz ${GITHUB_REF_NAME#v}" --notes-file "$RUNNER_TEMP/notes.md"
        env:
          GH_TOKEN: ${{ github.token }}

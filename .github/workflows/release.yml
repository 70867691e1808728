# NOT YET RUN. It passes actionlint, and its build step has been run on Debian.
# Nothing has been built or tried on macOS or Windows; see docs/app.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch: # builds and checks, and releases nothing

permissions:
  contents: read

jobs:
  app:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: macos-apple-silicon, runner: macos-15 }
          - { name: macos-intel, runner: macos-15-intel }
          - { name: windows, runner: windows-2025 }
          - { name: linux, runner: ubuntu-24.04 }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Qt's libraries, a screen and a MIDI server
        if: runner.os == 'Linux'
        run: sh scripts/system-packages test
      - name: Build, check and pack the app
        run: python standalone/build.py --check --archive
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.name }}
          path: dist/livegroove-*
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: app
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: apps
          merge-multiple: true
      - name: Attach them to a draft, for a person to try and publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes apps/*

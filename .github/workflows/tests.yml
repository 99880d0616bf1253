name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The public data may not be passed on, so it is not here. See docs/development.md.
  PYTEST_ADDOPTS: -m "not public_data"

jobs:
  linux:
    name: Lint, library, Slicer host and oldest versions
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: .ci/run

  library:
    name: Library on ${{ matrix.runner }}, Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: windows-2025, python: "3.12" }
          - { runner: macos-15-intel, python: "3.12" }
          - { runner: macos-15, python: "3.12" }
          - { runner: ubuntu-24.04, python: "3.14" } # with the newest packages
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py test -q -n auto

  slicer:
    name: Self-test in Slicer on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, os: linux, download: slicer.tar.gz }
          - { runner: windows-2025, os: win, download: slicer.exe }
          - { runner: macos-15-intel, os: macosx, download: slicer.dmg }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      ADDRESS: https://download.slicer.org/download?version=5.12.3&stability=release&os=${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Download Slicer
        run: curl --fail --location --retry 3 --output "$RUNNER_TEMP/${{ matrix.download }}" "$ADDRESS"

      - name: Install and test on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb libglu1-mesa libpulse-mainloop-glib0 libnss3 libasound2t64 qt5dxcb-plugin
          tar -xf "$RUNNER_TEMP/slicer.tar.gz" -C "$RUNNER_TEMP"
          xvfb-run -a -s "-screen 0 1600x1000x24" python Testing/host/real_slicer.py "$RUNNER_TEMP"/Slicer-*/Slicer

      - name: Give Windows a software OpenGL
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v3
        with:
          pyvista: false
      - name: Install and test on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process -Wait "$env:RUNNER_TEMP\slicer.exe" "/S /D=$env:RUNNER_TEMP\Slicer"
          python Testing/host/real_slicer.py "$env:RUNNER_TEMP\Slicer\Slicer.exe"

      - name: Install and test on macOS
        if: runner.os == 'macOS'
        run: |
          # The disk image asks to accept Slicer's licence.
          PAGER="cat" hdiutil attach "$RUNNER_TEMP/slicer.dmg" -nobrowse -mountpoint "$RUNNER_TEMP/image" <<< Y
          cp -R "$RUNNER_TEMP/image/Slicer.app" "$RUNNER_TEMP"
          python Testing/host/real_slicer.py "$RUNNER_TEMP/Slicer.app/Contents/MacOS/Slicer"

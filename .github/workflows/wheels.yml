# Builds wheels with each system's own compiler, MSVC and Apple's clang among them, and checks that
# they give Linux's checksums. It also packs Backcourt for players on Windows.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checksums:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -c constraints.txt -e . pytest
      - run: python -m tests.portable > checksums.txt
      - uses: actions/upload-artifact@v4
        with:
          name: checksums
          path: checksums.txt

  wheels:
    needs: checksums
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: checksums
      - run: pip install -c constraints.txt cibuildwheel
      - run: cibuildwheel --output-dir wheelhouse
        env:
          CIBW_TEST_REQUIRES: pytest
          CIBW_TEST_SOURCES: tests examples checksums.txt
          CIBW_TEST_COMMAND: >-
            backcourt synctest hoops --ticks 200 &&
            python -m tests.portable > here.txt &&
            git diff --no-index --ignore-cr-at-eol --exit-code checksums.txt here.txt
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  program:
    needs: wheels
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
        with:
          sparse-checkout: constraints.txt
          sparse-checkout-cone-mode: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: wheels-windows-latest
      - run: pip install -c constraints.txt ./*.whl pyinstaller
        shell: bash
      - run: backcourt pack
      - uses: actions/upload-artifact@v4
        with:
          name: Backcourt
          path: dist/Backcourt.zip

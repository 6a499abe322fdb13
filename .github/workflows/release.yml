name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    # macOS is untested, and must not hold back the Linux wheels.
    continue-on-error: ${{ startsWith(matrix.runner, 'macos') }}
    steps:
      - uses: actions/checkout@v7
      - uses: pypa/cibuildwheel@v4.4.0
      - run: python3 tools/check_wheel.py wheelhouse/*.whl
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-${{ matrix.runner }}
          path: wheelhouse/*.whl

  # Wheels are cross-built on Linux, against the headers and the import library of the Python that then tests them.
  windows-headers:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
    runs-on: windows-2025
    steps:
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/upload-artifact@v7
        with:
          name: headers-windows-${{ matrix.python }}
          if-no-files-found: error
          path: |
            ${{ env.pythonLocation }}/include
            ${{ env.pythonLocation }}/libs

  windows-wheels:
    needs: windows-headers
    strategy:
      fail-fast: false
      matrix:
        python: ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v8
        with:
          name: headers-windows-${{ matrix.python }}
          path: build/windows-headers
      - run: make wheel-windows WINDOWS_PYTHON=build/windows-headers
      - uses: actions/upload-artifact@v7
        with:
          name: wheels-windows-${{ matrix.python }}
          path: wheelhouse/*.whl

  windows-tests:
    needs: windows-wheels
    strategy:
      fail-fast: false
      matrix:
        python: ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
    runs-on: windows-2025
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v8
        with:
          name: wheels-windows-${{ matrix.python }}
          path: wheelhouse
      - run: python -m pip install 'pip>=25.1'
      - run: python -m pip install --group test wheelhouse/*.whl
      - run: python -m pytest -q

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: make build/sdist/built
      - run: build/build/bin/python -m pip install --group test build/sdist/*.tar.gz
      - run: build/build/bin/python -m pytest -q
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: build/sdist/*.tar.gz

  attach:
    needs: [wheels, windows-tests, sdist]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: "{wheels-*,sdist}"
          path: dist
          merge-multiple: true
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --generate-notes
      - run: gh release upload "$GITHUB_REF_NAME" dist/* --clobber

  # PyPI must list this workflow and the environment "pypi" as the project's trusted publisher.
  publish:
    needs: [wheels, windows-tests, sdist]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: "{wheels-*,sdist}"
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1

name: bench

on: workflow_dispatch

permissions:
  contents: read

jobs:
  arm:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make build/interop/installed
      - run: make -s bench | tee bench.md "$GITHUB_STEP_SUMMARY"
        shell: bash
      - uses: actions/upload-artifact@v6
        with:
          name: bench-arm
          path: bench.md

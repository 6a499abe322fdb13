name: bench

on: workflow_dispatch

permissions:
  contents: read

jobs:
  arm:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: make build/bench/installed
      - run: make -s bench | tee bench.md "$GITHUB_STEP_SUMMARY"
        shell: bash
      - uses: actions/upload-artifact@v7
        with:
          name: bench-arm
          path: bench.md

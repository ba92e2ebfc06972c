name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: bash .ci/run

  # The warm forkserver relies on private parts of multiprocessing, so it runs on each Python.
  without-libraries:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - python: "3.10"
            pins: pytest==8.0.0 numpy==1.26.4 gymnasium==0.28.1 hypothesis==6.131.0
            # These envs and wrappers use spaces and autoreset modes that came with Gymnasium 1.
            skip: --ignore tests/envs/test_faults.py --ignore tests/own/test_wrappers.py -k "not filler_rows"
          - python: "3.10"
          - python: "3.12"
          - python: "3.13"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install --editable ".[dev]" ${{ matrix.pins }}
      - run: pytest -m "not libraries" ${{ matrix.skip }}

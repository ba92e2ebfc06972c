# In an RL library's repository: stay green until something gets worse.
name: RL conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  conformance:
    runs-on: ubuntu-latest
    env:
      BACKEND: torchrl
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: pip install . "${{ vars.RLCONFORM_SOURCE }}"
      - name: Check
        run: >-
          pytest -p rlconform --rl-backend "$BACKEND" --rl-baseline rlconform-baseline.json
          --rl-report=rlconform.md --rl-report=rlconform.html
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat rlconform.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rlconform
          path: rlconform.html

# In an env's repository: no violation, and no change to its dynamics that was not recorded.
name: RL conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  certify:
    runs-on: ubuntu-latest
    env:
      TARGET: my_package:MyEnv-v0
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: pip install . "${{ vars.RLCONFORM_SOURCE }}"
      - name: Check
        run: >-
          rlconform certify "$TARGET" --baseline rlconform-baseline.json
          --report rlconform.md --report rlconform.html
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat rlconform.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rlconform
          path: rlconform.html

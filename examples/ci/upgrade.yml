# On a pull request that changes a pin: what would the upgrade break, or silently change?
name: RL upgrade gate
on:
  pull_request:
    paths: [requirements.txt]
permissions:
  contents: read
jobs:
  compare:
    runs-on: ubuntu-latest
    env:
      PROJECT: torchrl
      SUBJECT: --backend=torchrl # or --env=TARGET
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install
        run: pip install -r requirements.txt "${{ vars.RLCONFORM_SOURCE }}"
      - name: Check
        run: |
          old=$(git show "$BASE:requirements.txt" | grep -oiE "^$PROJECT==[^ ;#]+")
          rlconform compare "$SUBJECT" --old "$old" --new current \
            --report rlconform.md --report rlconform.html
      - name: Summarise
        if: ${{ !cancelled() }}
        run: cat rlconform.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rlconform
          path: rlconform.html

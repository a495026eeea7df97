# The bot, on a runner that has unskip, the SDK and the devices. Save it as .github/workflows/unskip.yml.
name: unskip
on:
  schedule: [{cron: "0 3 * * *"}]
  workflow_dispatch:
permissions: {contents: read}
concurrency: unskip
jobs:
  sweep:
    runs-on: self-hosted
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, submodules: recursive, persist-credentials: false}
      - uses: actions/cache/restore@v4
        with: {path: .unskip-state, key: "unskip-${{ github.run_id }}", restore-keys: unskip-}
      - run: unskip bot --state .unskip-state
        env: {UNSKIP_TOKEN: "${{ secrets.UNSKIP_TOKEN }}"}
      - if: always()
        uses: actions/cache/save@v4
        with: {path: .unskip-state, key: "unskip-${{ github.run_id }}"}

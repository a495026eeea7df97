# The bot for batch targets, with room for four round trips. Save it as .github/workflows/unskip.yml, and
# unskip-trip.yml beside it. The Linux runner has unskip.
name: unskip
on:
  schedule: [{cron: "0 3 * * 1"}]
  workflow_dispatch:
permissions: {contents: read}
concurrency: unskip
jobs:
  begin:
    runs-on: [self-hosted, linux]
    timeout-minutes: 180
    outputs: {bundles: "${{ steps.begin.outputs.bundles }}"}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, submodules: recursive, persist-credentials: false}
      - uses: actions/cache/restore@v4
        with: {path: .unskip-state, key: "unskip-${{ github.run_id }}", restore-keys: unskip-}
      - id: begin
        env: {UNSKIP_TOKEN: "${{ secrets.UNSKIP_TOKEN }}"}
        run: |
          unskip bot --state .unskip-state --export .unskip-jobs
          echo "bundles=$(cat .unskip-jobs/bundles.json)" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with: {name: state-0, path: .unskip-state, include-hidden-files: true}
      - uses: actions/upload-artifact@v4
        with: {name: bundles-0, path: .unskip-jobs, include-hidden-files: true}
  first:
    needs: begin
    if: needs.begin.outputs.bundles != '[]'
    uses: ./.github/workflows/unskip-trip.yml
    with: {from: 0, to: 1, bundles: "${{ needs.begin.outputs.bundles }}"}
    secrets: inherit
  second:
    needs: first
    if: needs.first.outputs.bundles != '[]'
    uses: ./.github/workflows/unskip-trip.yml
    with: {from: 1, to: 2, bundles: "${{ needs.first.outputs.bundles }}"}
    secrets: inherit
  third:
    needs: second
    if: needs.second.outputs.bundles != '[]'
    uses: ./.github/workflows/unskip-trip.yml
    with: {from: 2, to: 3, bundles: "${{ needs.second.outputs.bundles }}"}
    secrets: inherit
  fourth:
    needs: third
    if: needs.third.outputs.bundles != '[]'
    uses: ./.github/workflows/unskip-trip.yml
    with: {from: 3, to: 4, bundles: "${{ needs.third.outputs.bundles }}"}
    secrets: inherit
  unfinished:
    needs: fourth
    if: needs.fourth.outputs.bundles != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: echo '::error::The sweep needs another round trip. Run the workflow again to go on.' && exit 1

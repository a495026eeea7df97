# One round trip of github-stretches.yml, for an exported build and Windows on Arm: one job builds, a matrix runs the
# bundles, and one job takes the results in. For a device cloud, replace the line with run.ps1 by the upload.
name: unskip round trip
on:
  workflow_call:
    inputs:
      from: {type: number, required: true}
      to: {type: number, required: true}
      bundles: {type: string, required: true}
    outputs:
      bundles: {value: "${{ jobs.import.outputs.bundles }}"}
    secrets:
      UNSKIP_TOKEN: {required: true}
jobs:
  build:
    runs-on: [self-hosted, windows]
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ fromJSON(inputs.bundles)[0].commit }}
          submodules: recursive
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with: {name: "bundles-${{ inputs.from }}", path: .unskip-jobs}
      - shell: powershell
        run: |
          $bundles = Get-Content .unskip-jobs/bundles.json | ConvertFrom-Json
          foreach ($target in $bundles | Where-Object build | Group-Object target) {
              & ".unskip-jobs/$($target.Group[0].name)/build.ps1" .
              if ($LASTEXITCODE) { exit $LASTEXITCODE }
          }
      - uses: actions/upload-artifact@v4
        with: {name: "built-${{ inputs.from }}", path: .unskip-jobs, include-hidden-files: true}
  run:
    needs: build
    strategy:
      fail-fast: false
      matrix: {bundle: "${{ fromJSON(inputs.bundles) }}"}
    runs-on: [self-hosted, windows, arm64]
    timeout-minutes: 60
    env: {BUNDLE: "trip-${{ github.run_id }}-${{ inputs.from }}/${{ matrix.bundle.name }}"}
    steps:
      - uses: actions/download-artifact@v4
        with: {name: "built-${{ inputs.from }}", path: "trip-${{ github.run_id }}-${{ inputs.from }}"}
      - if: matrix.bundle.build
        shell: powershell
        run: '& "$env:BUNDLE/build.ps1"' # takes the programs from the bundle that was built
      - shell: powershell
        timeout-minutes: 30
        continue-on-error: true # a job that is cut off keeps what it finished
        run: '& "$env:BUNDLE/run.ps1" "$env:BUNDLE/results"'
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ inputs.from }}-${{ matrix.bundle.name }}
          path: ${{ env.BUNDLE }}/results
          overwrite: true
      - if: always()
        shell: powershell
        run: Remove-Item -Recurse -Force trip-*
  import:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, linux]
    timeout-minutes: 180
    outputs: {bundles: "${{ steps.import.outputs.bundles }}"}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, submodules: recursive, persist-credentials: false}
      - uses: actions/download-artifact@v4
        with: {name: "state-${{ inputs.from }}", path: .unskip-state}
      - uses: actions/download-artifact@v4
        with: {pattern: "results-${{ inputs.from }}-*", path: .unskip-jobs/results}
      - id: import
        env: {UNSKIP_TOKEN: "${{ secrets.UNSKIP_TOKEN }}"}
        run: |
          unskip import --state .unskip-state .unskip-jobs
          rm -rf .unskip-jobs/results
          echo "bundles=$(cat .unskip-jobs/bundles.json)" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with: {name: "state-${{ inputs.to }}", path: .unskip-state, include-hidden-files: true}
      - uses: actions/upload-artifact@v4
        with: {name: "bundles-${{ inputs.to }}", path: .unskip-jobs, include-hidden-files: true}
      - if: always()
        uses: actions/cache/save@v4
        with: {path: .unskip-state, key: "unskip-${{ github.run_id }}-${{ inputs.to }}"}

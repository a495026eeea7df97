- id: unskip
  name: test workarounds have a reason
  description: Stops a new disabled test, skip, broken model or looser tolerance that gives no reason.
  entry: tool/packaging/pre-commit.sh
  language: script
  # unskip asks git what is staged: file names would come in batches, and a moved test needs both files.
  pass_filenames: false
  always_run: true

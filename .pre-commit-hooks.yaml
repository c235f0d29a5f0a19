- id: moot-recheck
  name: moot recheck
  description: Fail when a claim that a standing decision rests on no longer holds in today's files.
  entry: moot recheck
  language: python
  # Any file may be a decision's evidence, a deleted one too.
  pass_filenames: false
  always_run: true

# Both need gpolc on the PATH.
- id: gpolc-check
  name: gpolc check
  entry: gpolc check --strict
  # Any policy may import or read a file that changed or went, so the whole folder is checked.
  args: [.]
  pass_filenames: false
  always_run: true
  language: system
- id: gpolc-fmt
  name: gpolc fmt
  entry: gpolc fmt
  files: \.gpol$
  language: system

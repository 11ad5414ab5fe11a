version: "2"
linters:
  default: standard
  enable: [errorlint, gocognit, revive, unconvert, unparam, wastedassign]
  settings:
    gocognit:
      min-complexity: 25
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

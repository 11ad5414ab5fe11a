version: "2"
linters:
  default: standard
  enable: [errorlint, gocognit, misspell, revive, unconvert, unparam, wastedassign]
  settings:
    gocognit:
      min-complexity: 25
    misspell:
      locale: UK
      mode: restricted
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

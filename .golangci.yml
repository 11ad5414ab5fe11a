version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, gocognit, lll, revive, unconvert, unparam, wastedassign]
  settings:
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
      tab-width: 4
    forbidigo:
      forbid:
        - {pattern: '^(fmt\.Print.*|os\.Exit)$', msg: only cmd prints or exits}
    # Imports point down: see docs/architecture.md.
    depguard:
      rules:
        hook:
          files: ["**/internal/hook/**", "!$test"]
          deny:
            - {pkg: loopguard/cmd}
            - {pkg: loopguard/internal/backlog}
            - {pkg: loopguard/internal/install}
            - {pkg: loopguard/internal/loop}
        backlog:
          files: ["**/internal/backlog/**", "!$test"]
          deny:
            - {pkg: loopguard/cmd}
            - {pkg: loopguard/internal/hook}
            - {pkg: loopguard/internal/install}
        loop:
          files: ["**/internal/loop/**", "!$test"]
          deny:
            - {pkg: loopguard/cmd}
            - {pkg: loopguard/internal/backlog}
            - {pkg: loopguard/internal/hook}
            - {pkg: loopguard/internal/install}
        install:
          files: ["**/internal/install/**", "!$test"]
          deny:
            - {pkg: loopguard/cmd}
            - {pkg: loopguard/internal/backlog}
            - {pkg: loopguard/internal/hook}
            - {pkg: loopguard/internal/loop}
        middle:
          files:
            - "**/internal/agent/**"
            - "**/internal/analyze/**"
            - "**/internal/event/**"
            - "**/internal/history/**"
            - "**/internal/host/**"
            - "**/internal/workspace/**"
            - "!$test"
          deny:
            - {pkg: loopguard/cmd}
            - {pkg: loopguard/internal/backlog}
            - {pkg: loopguard/internal/hook}
            - {pkg: loopguard/internal/install}
            - {pkg: loopguard/internal/loop}
        bottom:
          files: ["**/internal/call/**", "**/internal/config/**", "**/internal/sys/**", "!$test"]
          list-mode: lax
          allow: [loopguard/internal/sys]
          deny: [{pkg: loopguard}]
        guard-does-no-io:
          files: ["**/internal/hook/guard/**", "!$test"]
          deny: [{pkg: os}, {pkg: io}, {pkg: net}, {pkg: syscall}, {pkg: loopguard/internal/sys/store}]
        walker-and-programs-do-no-io:
          files:
            - "**/internal/analyze/shell/**"
            - "**/internal/analyze/powershell/**"
            - "**/internal/analyze/program/**"
            - "!$test"
          deny: [{pkg: os}, {pkg: mvdan.cc/sh/v3/interp}, {pkg: loopguard/internal/sys/store}]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: '_test\.go$|^test/', linters: [lll]}
      - {path: '_test\.go$|^test/|^cmd/', linters: [forbidigo]}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

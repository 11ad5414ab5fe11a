# Read by make dist, which sets the variables, so that these binaries are built as make build builds them.
version: 2
project_name: loopguard

# There are no tags. The commit's time leads, so that a package manager takes a later commit for an upgrade.
snapshot:
  version_template: "0.0.{{ .CommitTimestamp }}+{{ .ShortCommit }}"

builds:
  - &program
    id: loopguard
    main: ./cmd/loopguard
    binary: loopguard
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=false]
    ldflags: "{{ .Env.LINK }}"
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: run_loop
    main: ./cmd/run_loop
    binary: run_loop

archives:
  - name_template: "loopguard-{{ .Env.COMMIT }}-{{ .Os }}-{{ .Arch }}"
    format_overrides:
      - goos: windows
        formats: [zip, tar.gz]
    files:
      - LICENSE
      - README.md
      - docs
      - src: bin/share
        dst: share

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The loopguard authors
    license: MIT
    section: devel
    description: |-
      Stops the loops of coding agents
      loopguard is a hook that an agent's host runs before each tool call.
      run_loop has a task worked, tested and reviewed.
    dependencies: [git]
    contents:
      - src: bin/share/bash-completion/completions/*
        dst: /usr/share/bash-completion/completions/
      - src: bin/share/fish/vendor_completions.d/*
        dst: /usr/share/fish/vendor_completions.d/
      - src: bin/share/zsh/site-functions/*
        dst: /usr/share/zsh/vendor-completions/
        packager: deb
      - src: bin/share/zsh/site-functions/*
        dst: /usr/share/zsh/site-functions/
        packager: rpm
      - src: README.md
        dst: /usr/share/doc/loopguard/README.md
      - src: LICENSE
        dst: /usr/share/doc/loopguard/copyright
      - src: docs/*
        dst: /usr/share/doc/loopguard/docs/

checksum:
  name_template: SHA256SUMS

release:
  disable: true

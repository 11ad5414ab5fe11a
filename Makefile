PREFIX ?= $(HOME)/.local
COMMIT := $(shell git describe --always --abbrev=12 --dirty --exclude='*' 2>/dev/null)
# The hook ends long before its first garbage collection, but the Green Tea collector still makes it touch more pages.
# Leaving that collector out saves about 3% of a call. The value is empty if this Go has no such setting.
EXPERIMENT := $(shell GOEXPERIMENT=nogreenteagc go env GOEXPERIMENT 2>/dev/null)
LINK := -s -w -X loopguard/cmd/internal/ui.commit=$(COMMIT)
# The tests set these three, so that they run binaries from the same build line as users do.
OUT := bin
PACKAGES := ./cmd/...
RACE := false
TAGS := hosts,projects,bench,pwsh,wine
export CGO_ENABLED := 0
BASE ?= eecd13c
HOSTS ?= claude codex gemini copilot qwen opencode cline droid pi kilo
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/loopguard
HOSTS_DIR ?= $(CACHE)/hosts
PROJECTS_DIR ?= $(CACHE)/projects
TOOLS_DIR ?= $(CACHE)/tools

.PHONY: build demo test test-race test-crash test-hosts test-projects test-powershell test-windows test-deb lint bench screenshot install dist

build:
	GOEXPERIMENT=$(EXPERIMENT) go build -trimpath -buildvcs=false -race=$(RACE) -ldflags '$(LINK)' -o "$(OUT)/" $(PACKAGES)

demo: build
	@sh scripts/demo.sh

# The tests build and run the binaries, which Go's test cache cannot see.
# The longest package is named first, so that the others run beside it. The target lint runs vet.
test:
	go test -count=1 -vet=off -parallel 8 -timeout 20m ./test/e2e ./...

# The analyser starts no goroutine. The built binaries get the detector too, in the tests where run_loop's meet.
test-race:
	CGO_ENABLED=1 go test -race -count=1 $$(go list ./cmd/... ./internal/... | grep -v /analyze)
	CGO_ENABLED=1 go test -race -count=1 -parallel 4 ./test/e2e -run 'Detach|Stop|Note|UsageLimit|Agents|AListLands|TwoTasks|Steered|TheBoard|WhileItRuns|WhileTheBacklogRuns'

# The tests have no network, so the modules that they build with are fetched first.
test-hosts:
	sh scripts/install-hosts.sh "$(abspath $(HOSTS_DIR))" $(HOSTS)
	go list -deps ./cmd/... >/dev/null
	HOSTS="$(HOSTS)" HOSTS_DIR="$(abspath $(HOSTS_DIR))" go test -tags hosts -count=1 -timeout 90m -v ./test/hosts

# Runs a backlog on a real project for each of npm, pnpm, pip, uv and Go. Needs npm and micromamba.
test-projects:
	sh scripts/install-project-tools.sh "$(abspath $(PROJECTS_DIR))"
	PROJECT_TOOLS="$(abspath $(PROJECTS_DIR))" go test -tags projects -count=1 -timeout 30m ./test/projects

# Compares the PowerShell parser with that of the pwsh on PATH.
test-powershell:
	go test -tags pwsh -count=1 -v ./internal/analyze/powershell -run Oracle

# Needs Debian's wine, wine64 and binutils-mingw-w64-x86-64.
test-windows:
	go test -tags wine -count=1 -timeout 20m -v ./test/windows

# Kills 1,000 runs, 200 backlogs, 100 drops and 100 revisions at seeded random moments, and finishes each.
# Then checks 10,000 random rewinds, the undo of 200 random runs, and each destroying command in ten random projects.
test-crash:
	go test -count=1 -timeout 60m -v ./test/e2e -run 'KilledRunsResume|KilledBacklogs|KilledRewrites' \
		-crashes 1000 -backlogs 200 -rewrites 100
	go test -count=1 -timeout 60m -v ./test/e2e -run 'RandomTurns|DoneIsTrue|WhateverACommand' \
		-rewinds 10000 -stories 200 -projects 10

# The linter's cache keeps the paths of the checkout that filled it, and in another one they match no exclusion.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/.lint-cache
lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet -tags $(TAGS) ./...
	GOOS=darwin go vet ./cmd/... ./internal/...
	GOOS=windows go vet ./cmd/... ./internal/...
	golangci-lint run --build-tags $(TAGS)
	actionlint
	shellcheck .ci/run scripts/*.sh skills/*/scripts/*.sh

# Each hook row is also timed for a build of the commit BASE, in the same run.
bench:
	go test -tags bench -count=1 -timeout 30m -v ./test/bench -base "$(BASE)"

# Makes the README's picture of the report's page again. Needs chromium; the picture has the font Inter if that is installed.
screenshot:
	@command -v chromium >/dev/null || { echo "put chromium on PATH"; exit 1; }
	go test -count=1 ./internal/backlog/report -run PageInABrowser -screenshot "$(CURDIR)/docs/report.png"

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/loopguard bin/run_loop "$(DESTDIR)$(PREFIX)/bin"
	sh scripts/completions.sh "$(DESTDIR)$(PREFIX)/share"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Put $(PREFIX)/bin on your PATH.";; esac

# Publishes nothing. Without a goreleaser on PATH one is built first, which takes some minutes.
dist: build
	sh scripts/completions.sh bin/share
	command -v goreleaser >/dev/null || GOBIN="$(TOOLS_DIR)" go install github.com/goreleaser/goreleaser/v2@v2.17.0
	GOEXPERIMENT=$(EXPERIMENT) PATH="$$PATH:$(TOOLS_DIR)" LINK='$(LINK)' COMMIT=$(COMMIT) goreleaser release --snapshot --clean
	find dist -mindepth 1 -maxdepth 1 \( -type d -o -name '*.json' -o -name '*.yaml' \) -exec rm -r {} +
	@cat dist/SHA256SUMS

# Installs the .deb in a new Debian root. Needs debootstrap, and root.
test-deb: dist
	sh scripts/test-deb.sh dist/loopguard_*_"$$(dpkg --print-architecture)".deb

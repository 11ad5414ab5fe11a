PREFIX ?= $(HOME)/.local
COMMIT := $(shell git describe --always --abbrev=12 --dirty 2>/dev/null)
BUILD := go build -trimpath -ldflags '-s -w -X loopguard/internal/ui.commit=$(COMMIT)'
TAGS := hosts,bench
export CGO_ENABLED := 0

.PHONY: build demo test lint bench install

build:
	$(BUILD) -o bin/ ./cmd/...

demo: build
	@sh scripts/demo.sh

# The tests build and run the binaries, which Go's test cache cannot see.
test:
	go test -count=1 ./...

lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet -tags $(TAGS) ./...
	GOOS=darwin go vet ./cmd/... ./internal/...
	GOOS=windows go vet ./cmd/... ./internal/...
	golangci-lint run --build-tags $(TAGS)
	shellcheck .ci/run scripts/*.sh skills/*/scripts/*.sh

bench:
	go test -tags bench -count=1 -timeout 30m -v ./test/bench

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/loopguard bin/run_loop "$(DESTDIR)$(PREFIX)/bin"

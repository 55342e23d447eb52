export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd
# Tests and builds then share their compiled packages.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
PORT ?= 8080
# A folder with the subfolders mnist or cifar10, to bundle with the site.
DATASETS ?=
# The browser for tests and benchmarks, and a Python with SciPy and scikit-learn for the benchmarks' peers.
CHROME ?=
PYTHON ?= python3
export CHROME PYTHON
# The property tests draw the same cases in every run, unless this is changed.
export RAPID_SEED ?= 1

VERSION := $(shell git describe --tags --always 2>/dev/null || echo dev)
LDFLAGS := -s -w -X main.version=$(VERSION)
COMMAND := ./core/cmd/kernelscope
SITE := go run ./app/cmd/site
NUMERICS := kernel operator solve svm symmetry bound learnability network scaling formula table dataset model
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build command site run test test-native test-wasm test-browser test-exhaustive test-race wasmexec browser bench install release reference clean

build: command site

command:
	go build -ldflags "$(LDFLAGS) $(if $(DATASETS),-X 'main.datasets=$(abspath $(DATASETS))')" -o bin/ $(COMMAND)

site:
	$(SITE) -version $(VERSION) -datasets "$(DATASETS)"

run: build
	$(SITE) -serve $(PORT)

# A test whose name ends in Exhaustive takes long, and is left to test-exhaustive.
QUICK := -skip 'Exhaustive$$'
EXHAUSTIVE := -run 'Exhaustive$$'
# The slowest package comes first, so that the others run beside it.
NATIVE := ./core/study/catalogue ./core/... ./app/... ./wasm/rewrite
AS_WASM := GOOS=js GOARCH=wasm go test -exec "$(CURDIR)/bin/wasmexec"

test: test-native test-wasm test-browser

test-native:
	go test -vet=off $(QUICK) $(NATIVE)

# The loops that wasm has of its own, run in the browser.
test-wasm: wasmexec
	$(AS_WASM) -vet=off ./core/linalg

test-browser: browser build
	go test -vet=off -count=1 $(QUICK) ./wasm/browsertest

# All that test leaves out. If KERNELSCOPE_DATASETS names their folder, the presets run on the real MNIST and CIFAR-10.
test-exhaustive: wasmexec build
	go test $(EXHAUSTIVE) $(NATIVE)
	GOEXPERIMENT= go test ./core/linalg ./core/kernel
	$(AS_WASM) $(addprefix ./core/,$(NUMERICS))
	go test -count=1 -timeout 30m $(EXHAUSTIVE) ./wasm/browsertest

# The packages that start goroutines or share memory with them. The race detector needs a C compiler.
test-race:
	RAPID_CHECKS=15 go test -race -timeout 30m ./core/work ./core/study ./core/linalg ./core/operator ./core/solve ./core/network ./core/scaling ./core/model ./core/dataset ./app

wasmexec: browser
	go build -o bin/ ./wasm/cmd/wasmexec

browser:
	@go run ./wasm/cmd/wasmexec -find >/dev/null 2>&1 || \
	if [ "$$(id -u)" = 0 ] && [ -z "$(CHROME)" ] && command -v apt-get >/dev/null; then \
		apt-get update && apt-get install -y chromium; \
	else \
		echo "The tests need Chrome or Chromium: install one (on Debian, apt-get install chromium), or set CHROME to its path." >&2; exit 1; \
	fi

bench: browser build
	go run ./wasm/cmd/bench $(ROWS)

install: command
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/kernelscope "$(DESTDIR)$(PREFIX)/bin/"

release:
	rm -rf bin/release
	$(SITE) -version $(VERSION) -datasets "$(DATASETS)" -out bin/release/kernelscope-site
	go build -o bin/ ./app/cmd/site
	set -e; for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; folder=bin/release/kernelscope-$$GOOS-$$GOARCH; \
		CGO_ENABLED=0 go build -ldflags "$(LDFLAGS)" -o $$folder/ $(COMMAND); \
		bin/site -licences $(COMMAND) > $$folder/LICENCES.txt; \
		cp -R README.md CHANGELOG.md docs $$folder/; \
	done
	set -e; cd bin/release; for folder in kernelscope-*; do tar -czf $$folder.tar.gz $$folder; rm -r $$folder; done
	@ls bin/release/*

reference:
	go test ./core/study/catalogue -run TestReferenceIsCurrent -update

clean:
	rm -rf bin dist

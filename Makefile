# make          builds build/jdk, a complete JDK home that runs on Carafe
# make run      compiles and runs an example with it
# make test     runs the tests; "make unit" only the C ones, and with UNIT=NAME only one file of them
# make test-programs  runs real programs from Debian, and compares their results with HotSpot's
# make test-inspector  drives the inspector's page in Chromium; "make screenshots" takes the tour's pictures
# make test-random  compares 100,000 random methods with HotSpot, which takes a quarter of an hour
# make lint     runs the linters; "make format" and "make docs" fix what can be generated
# make bench    measures beside HotSpot; "make bench-NAME" runs one part
# make ecosystem  runs Spring Boot, Kafka, Spark and other frameworks beside HotSpot
# make fuzz     runs libFuzzer on each parser for FUZZ_SECONDS; "make fuzz-findings" replays the seeds and what it has found
# make install  installs under PREFIX, and "make uninstall" undoes that; "make dist" packs a tarball and a Debian package
# make clean
#
# JDK=HOME names the stock JDK 25. VARIANT=debug (assertions) and VARIANT=sanitize (assertions,
# AddressSanitizer and UndefinedBehaviorSanitizer) build into build/VARIANT/jdk. V=1 shows the commands.

MAKEFLAGS += --no-builtin-rules --no-print-directory
# Use every processor, unless an outer make shares its own, or "clean" must finish first.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += --jobs=$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all fuzz fuzz-findings run test test-binaries test-programs test-random unit lint lint-tools tidy format docs bench ecosystem clean
.PHONY: browser-scripts screenshots test-inspector
all:

ifneq ($(filter-out clean uninstall,$(or $(MAKECMDGOALS),all)),)
override JDK := $(shell scripts/find-jdk "$(JDK)")
$(if $(JDK),,$(error Carafe needs a JDK 25))
export JDK
endif

VERSION := $(shell sed -n 's/^#define CARAFE_VERSION "\(.*\)"/\1/p' src/base/version.h)
VARIANT = release
FLAGS_release = -O2 -DNDEBUG
FLAGS_debug = -O1
FLAGS_sanitize = -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZER_sanitize = $(shell $(CC) -print-file-name=libasan.so)
$(if $(FLAGS_$(VARIANT)),,$(error VARIANT must be release, debug or sanitize))

BUILD := $(patsubst %/release,%,build/$(VARIANT))
VM := $(BUILD)/jdk/lib/server/libjvm.so
BOOT_IMAGE := $(BUILD)/jdk/lib/server/boot.image
Q := $(if $(V),,@)

LANGUAGE_FLAGS = -std=gnu2x -Wall -Wextra -Werror -march=x86-64-v2 -D_GNU_SOURCE -Isrc \
	-isystem "$(JDK)/include" -isystem "$(JDK)/include/linux"
COMPILE_FLAGS = $(LANGUAGE_FLAGS) $(FLAGS_$(VARIANT)) -g -ffile-prefix-map="$$PWD"=. -fPIC \
	-fvisibility=hidden -fno-plt -fno-semantic-interposition -fno-strict-aliasing -fno-math-errno \
	-fcf-protection=none -ffunction-sections $(CFLAGS)
LINK_FLAGS = $(FLAGS_$(VARIANT)) -Wl,--gc-sections,--exclude-libs,libdeflate.a,--as-needed,-z,noexecstack -lm -l:libdeflate.a $(LDFLAGS)

SOURCES := $(sort $(shell find src -name '*.c'))
TOOL_OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(filter src/tools/%,$(SOURCES)))
OBJECTS := $(filter-out $(TOOL_OBJECTS),$(SOURCES:%.c=$(BUILD)/objects/%.o))
UNIT = *
UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/$(UNIT)_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/objects/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))

# $(call setting,NAME,TEXT) is a file that changes when the text does, for targets to depend on.
setting = $(if $(JDK),$(shell file=$(BUILD)/settings/$1; echo '$2' | cmp -s - $$file || \
	{ mkdir -p $(BUILD)/settings; echo '$2' >$$file; }; echo $$file))

# Debian packages, by what needs them.
PACKAGES_build = gcc libc6-dev libxxhash-dev libzydis-dev libdeflate-dev zlib1g-dev openssl libgmp10 help2man
PACKAGES_test = libcmocka-dev python3 maven
PACKAGES_page = $(if $(shell command -v npm),,nodejs npm)
PACKAGES_browser = chromium fonts-inter fonts-jetbrains-mono pngquant
PACKAGES_fuzz = $(PACKAGES_build) clang libclang-rt-dev
PACKAGES_lint = clang-format clang-tidy-19 shellcheck python3-venv
PYTHON_LINTERS = ruff==0.17.8 mypy==2.5.0

# The lock keeps parallel jobs from running apt at once.
$(BUILD)/settings/%-packages-installed: Makefile
	$Qflock Makefile scripts/install-packages $(PACKAGES_$*)
	$Qtouch $@

all: $(BOOT_IMAGE) $(BUILD)/jdk/bin/carafe

# The JDK's own layer of the warm cache: see docs/warm-cache.md. Only speed depends on it.
JDK_CACHE := $(BUILD)/jdk/lib/server/warm.cache
RENEWAL := $(BUILD)/jdk/lib/carafe
RENEWAL_SCRIPTS = $(addprefix scripts/,find-jdk make-home renew-home warm-home WarmUp.java)
SAMPLES = $(wildcard examples/*.java bench/kernels/*.java bench/kernels/cases/*.java)
all: $(if $(filter release,$(VARIANT)),$(JDK_CACHE))

$(JDK_CACHE): $(BOOT_IMAGE) $(RENEWAL)
	@echo "warm $@"
	$Qscripts/warm-home $(BUILD)/jdk

# What "carafe renew" needs to make both again, once this checkout is gone.
$(RENEWAL): $(RENEWAL_SCRIPTS) $(SAMPLES)
	$Qrm -rf $@
	$Qinstall -D -m 644 -t $@/samples $(SAMPLES)
	$Qcp $(RENEWAL_SCRIPTS) $@

$(BOOT_IMAGE): $(VM) $(BUILD)/jdk/bin/java
	@echo "image $@"
	$Q$(BUILD)/jdk/bin/java -Xshare:dump -XX:BootImage=$@

$(BUILD)/objects/src/cache/image/core.o: $(wildcard src/cache/image/*.txt)

$(BUILD)/jdk/bin/java: scripts/make-home $(call setting,jdk,$(JDK) $(shell cksum "$(JDK)/release" 2>/dev/null))
	$Qscripts/make-home "$(JDK)" $(BUILD)/jdk $(SANITIZER_$(VARIANT))

$(VM): $(OBJECTS) src/api/libjvm.map $(call setting,link,$(OBJECTS) $(LINK_FLAGS))
	@echo "link $@"
	$Qmkdir -p $(@D)
	$Qscripts/link $(CC) -shared -Wl,-soname,libjvm.so,-z,defs,-z,nodelete,--build-id,-Bsymbolic,-O1 -o $@ \
		-Wl,--version-script=src/api/libjvm.map $(OBJECTS) $(LINK_FLAGS)

# The command shares a few of the VM's files.
SHARED_WITH_TOOL = $(addprefix base/,arena common container os table text) cache/folder cache/store
$(BUILD)/jdk/bin/carafe: $(TOOL_OBJECTS) $(SHARED_WITH_TOOL:%=$(BUILD)/objects/src/%.o) $(BUILD)/jdk/bin/java
	$Qscripts/link $(CC) -o $@ $(filter %.o,$^) $(LINK_FLAGS)

$(BUILD)/objects/%.o: %.c $(call setting,compile,$(COMPILE_FLAGS)) | $(BUILD)/settings/build-packages-installed
	@echo "compile $<"
	$Qmkdir -p $(@D)
	$Q$(CC) $(COMPILE_FLAGS) -MMD -MP -c $< -o $@

# A unit test takes from this archive only the parts of the VM that it uses.
$(BUILD)/objects/vm.a: $(OBJECTS) $(UNIT_SUPPORT) $(BUILD)/settings/link
	$Qrm -f $@
	$Q$(AR) qcsT $@ $(filter %.o,$^)

$(UNIT_SUPPORT) $(UNIT_TESTS:$(BUILD)/%=$(BUILD)/objects/tests/%.o): | $(BUILD)/settings/test-packages-installed

$(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(BUILD)/objects/vm.a
	$Qmkdir -p $(@D)
	$Qscripts/link $(CC) -o $@ $^ $(LINK_FLAGS) -lcmocka -lZydis

run: all
	$(BUILD)/jdk/bin/javac -d $(BUILD)/examples examples/WordCount.java
	$(BUILD)/jdk/bin/java -cp $(BUILD)/examples WordCount README.md

# The inspector's page: see docs/inspector.md.

PAGE := $(BUILD)/jdk/lib/inspector.html
PAGE_MODULES := inspector/node_modules
ESBUILD := $(PAGE_MODULES)/.bin/esbuild --log-level=warning

all: $(PAGE)

$(PAGE_MODULES)/.libraries-installed: inspector/package-lock.json | $(BUILD)/settings/page-packages-installed
	@echo "install the page's libraries"
	$Qcd inspector && npm ci --omit=dev --prefer-offline --loglevel=error >/dev/null
	$Qtouch $@

# These join the libraries, which must not be in use meanwhile.
$(PAGE_MODULES)/.tools-installed: $(PAGE_MODULES)/.libraries-installed | $(PAGE)
	$Qcd inspector && npm install --include=dev --no-save --prefer-offline --loglevel=error >/dev/null
	$Qtouch $@

$(PAGE): inspector/bundle.ts $(shell find inspector/src -type f) $(PAGE_MODULES)/.libraries-installed $(BUILD)/jdk/bin/java
	@echo "bundle $@"
	$Q$(ESBUILD) $< --format=esm | (cd inspector && node --input-type=module - ../$@)

include packaging/install.mk

# Tests.

test-binaries: all $(UNIT_TESTS)

unit: $(UNIT_TESTS) $(BUILD)/jdk/bin/java
	$Qstatus=0; for test in $(UNIT_TESTS); do $$test || status=1; done; exit $$status

test: test-binaries
	+$Qharness/suite.py $(BUILD) test

test-programs: all | $(BUILD)/settings/test-packages-installed
	$Qharness/suite.py $(BUILD) programs

test-random: all
	$Qharness/random_programs.py $(BUILD)/jdk

# The browser tests and the screenshots run from among the page's modules, where they find Playwright.
BROWSER_SCRIPTS := $(PAGE_MODULES)/.scripts

browser-scripts: all $(PAGE_MODULES)/.tools-installed | $(BUILD)/settings/browser-packages-installed
	$Q$(ESBUILD) $(addprefix inspector/tests/,all.ts opening.ts reporter.ts screenshots.ts) --bundle --format=esm \
		--platform=node --packages=external --sourcemap --out-extension:.js=.mjs --outdir=$(BROWSER_SCRIPTS)

test-inspector: browser-scripts
	$QCARAFE_HOME=$(BUILD)/jdk node --enable-source-maps --test-reporter=./$(BROWSER_SCRIPTS)/reporter.mjs \
		$(if $(ONLY),--test-name-pattern='$(ONLY)') $(BROWSER_SCRIPTS)/all.mjs

screenshots: browser-scripts
	$QCARAFE_HOME=$(BUILD)/jdk node $(BROWSER_SCRIPTS)/screenshots.mjs docs/images

# Fuzzing: see docs/testing.md. A finding is written to build/fuzz.

FUZZ_CC = clang
FUZZ_SECONDS = 60
FUZZ_BYTES = 8192
FUZZERS = $(patsubst tests/%.c,build/%,$(wildcard tests/fuzz/*.c))
fuzzed = $(patsubst %.c,build/fuzz/objects/%.o,$(wildcard $(1:%=src/%.c)))
FUZZED_BASE = $(call fuzzed,$(addprefix base/,arena common container events os table text))
FUZZ_FLAGS = -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -fno-strict-aliasing

build/fuzz/objects/%.o: %.c | $(BUILD)/settings/fuzz-packages-installed
	@echo "compile $<"
	$Qmkdir -p $(@D)
	$Q$(FUZZ_CC) $(LANGUAGE_FLAGS) -w $(FUZZ_FLAGS) -MMD -MP -c $< -o $@

build/fuzz/class_files: $(FUZZED_BASE) $(call fuzzed,classfile/* loader/verifier*)
build/fuzz/cache_store: $(FUZZED_BASE) $(call fuzzed,cache/store)
build/fuzz/descriptors: $(call fuzzed,classfile/descriptor)
build/fuzz/options: $(FUZZED_BASE) $(call fuzzed,$(addprefix base/,log_file options spelling stress))
$(FUZZERS): build/fuzz/%: build/fuzz/objects/tests/fuzz/%.o
	$Q$(FUZZ_CC) $(FUZZ_FLAGS) -o $@ $^

build/fuzz/class_files-corpus: tests/checks/loading/Mutants.java $(wildcard tests/checks/core/*.java)
	$Q"$(JDK)/bin/javac" -g -parameters -nowarn -d $@ -sourcepath tests/checks $(filter-out %/UnsafeAccess.java,$^)
	$Qfind $@ -type f -size +$(FUZZ_BYTES)c -delete

build/fuzz/cache_store-corpus:
	$Qmkdir -p $@ && printf '\1\2\3' >$@/seed

build/fuzz/descriptors-corpus:
	$Qmkdir -p $@ && printf '(I[[JLa/b;)[La;' >$@/seed

build/fuzz/options-corpus: tests/launcher/launch-scripts.txt tests/launcher/cases.toml docs/options.md
	$Qmkdir -p $@ && grep -hoE -- '[ `]-[^ `";]+' $^ | cut -c2- | sort -u | split -l 2 - $@/seed-
	$Qprintf 'JAVA_TOOL_OPTIONS=-Da="b c" -XX:VMOptionsFile=f\0-Xmx1g # d\n-ea' >$@/sources
	$Qprintf '_JAVA_OPTIONS=-XX:Flags=f\0+UseG1GC NewRatio=3' >$@/settings
	$Qprintf -- '-XX:CompileCommandFile=f\n-XX:CompileOnly=a::b\0exclude a/B c\ninline,a.B::c(I)V,true' >$@/commands

fuzz: $(FUZZERS) $(FUZZERS:=-corpus)
	$Qfor fuzzer in $(FUZZERS); do \
		$$fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=$(FUZZ_BYTES) -close_fd_mask=3 \
			-artifact_prefix=$$fuzzer- $$fuzzer-corpus || exit 1; \
	done

fuzz-findings: $(FUZZERS) $(FUZZERS:=-corpus)
	$Qfor fuzzer in $(FUZZERS); do \
		$$fuzzer -runs=0 -close_fd_mask=3 -artifact_prefix=$$fuzzer- $$fuzzer-corpus tests/fuzz/findings 2>$$fuzzer.log || { cat $$fuzzer.log; exit 1; }; \
	done

-include $(wildcard build/fuzz/objects/*/*/*.d)

# Linters.

TIDY_STAMPS = $(patsubst %.c,$(BUILD)/objects/%.tidy,$(SOURCES) $(wildcard tests/unit/*.c))

build/linters/installed: $(call setting,linters,$(PYTHON_LINTERS)) | $(BUILD)/settings/lint-packages-installed
	$Qpython3 -m venv $(@D)
	$Q$(@D)/bin/pip install --quiet --disable-pip-version-check $(PYTHON_LINTERS)
	$Qtouch $@

lint-tools: build/linters/installed $(PAGE_MODULES)/.tools-installed

lint: all lint-tools
	+$Qharness/suite.py $(BUILD) lint

# An object file is rebuilt whenever its source or a header changes, which is also when to look again.
$(BUILD)/objects/%.tidy: $(BUILD)/objects/%.o .clang-tidy | $(BUILD)/settings/lint-packages-installed
	@echo "tidy $*.c"
	$Qclang-tidy-19 --quiet $*.c -- $(LANGUAGE_FLAGS) -Wno-everything -fno-caret-diagnostics
	$Qtouch $@

tidy: $(TIDY_STAMPS)

format: lint-tools
	$Qfind src tests -name '*.[ch]' -exec clang-format -i {} +
	$Qbuild/linters/bin/ruff format --quiet harness
	$Qcd inspector && npm run --silent format

docs: all
	$(BUILD)/jdk/bin/java -XX:+Help >docs/options.md

# Benchmarks: see docs/benchmarks.md. They run one at a time, whatever -j says.

BENCHMARKS = programs start other-programs edits kernels warm-kernels unseen quick-gear interpreter compiler pauses modern corners scaling dumps inspector
BENCH_programs = harness/programs.py $(BUILD)/jdk --runs 3 --trained --json $(BUILD)/programs.json && \
	harness/chart.py $(BUILD)/programs.json >docs/programs.svg
BENCH_other-programs = harness/programs.py $(BUILD)/jdk --runs 3 --trained --cases tests/programs
BENCH_edits = harness/edits.py $(BUILD)/jdk
BENCH_start = harness/start_up.py $(BUILD)/jdk
BENCH_kernels = harness/kernels.py $(BUILD)/jdk
BENCH_warm-kernels = harness/warm_kernels.py $(BUILD)/jdk
BENCH_unseen = $(BENCH_kernels) --cases bench/kernels/unseen
BENCH_quick-gear = $(BENCH_kernels) --vm-options=-XX:TieredStopAtLevel=3 \
	--reference-options=-XX:TieredStopAtLevel=3 --seconds 1
BENCH_interpreter = $(BENCH_kernels) --vm-options=-Xint --reference-options=-Xint --seconds 1 \
	AstInterpreter Containers Dispatch Exceptions Recursion Regex ShortLived Sorting Streams Strings
BENCH_compiler = harness/compile_speed.py $(BUILD)/jdk && harness/compile_cost.py $(BUILD)/jdk
BENCH_pauses = harness/pauses.py $(BUILD)/jdk
BENCH_dumps = harness/heap_dumps.py $(BUILD)/jdk
BENCH_modern = $(BENCH_kernels) --cases bench/modern
BENCH_corners = $(BENCH_kernels) --cases bench/corners --seconds 1.5
BENCH_inspector = harness/recording_cost.py $(BUILD)/jdk && CARAFE_HOME=$(BUILD)/jdk node $(BROWSER_SCRIPTS)/opening.mjs
BENCH_scaling = harness/scaling.py $(BUILD)/jdk

bench: all
	$Qfor name in $(BENCHMARKS); do $(MAKE) bench-$$name || exit 1; done

bench-inspector: browser-scripts

bench-%: all | $(BUILD)/settings/test-packages-installed
	$(or $(BENCH_$*),$(error The benchmarks are: $(BENCHMARKS)))

ecosystem: all | $(BUILD)/settings/test-packages-installed
	$Qharness/ecosystem.py $(BUILD)/jdk --json $(BUILD)/ecosystem.json

clean:
	rm -rf build $(PAGE_MODULES)

-include $(OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d) $(wildcard $(BUILD)/objects/tests/unit/*.d)

# make          builds build/jdk, a complete JDK home that runs on Carafe
# make unit     runs the C unit tests; UNIT=NAME runs only tests/unit/NAME_test.c
# make clean
#
# JDK=HOME names the stock JDK 25. VARIANT=debug (assertions) and VARIANT=sanitize (assertions,
# AddressSanitizer and UndefinedBehaviorSanitizer) build into build/VARIANT/jdk. V=1 shows the commands.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all unit clean
all:

ifneq ($(MAKECMDGOALS),clean)
override JDK := $(shell scripts/find-jdk "$(JDK)")
$(if $(JDK),,$(error Carafe needs a JDK 25))
endif

VARIANT = release
FLAGS_release = -O2 -DNDEBUG
FLAGS_debug = -Og
FLAGS_sanitize = -Og -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
$(if $(FLAGS_$(VARIANT)),,$(error VARIANT must be release, debug or sanitize))

BUILD := $(patsubst %/release,%,build/$(VARIANT))
VM := $(BUILD)/jdk/lib/server/libjvm.so
Q := $(if $(V),,@)

LANGUAGE_FLAGS = -std=gnu2x -Wall -Wextra -Werror -march=x86-64-v2 -D_GNU_SOURCE -Isrc \
	-isystem $(JDK)/include -isystem $(JDK)/include/linux
COMPILE_FLAGS = $(LANGUAGE_FLAGS) $(FLAGS_$(VARIANT)) -g -ffile-prefix-map=$(CURDIR)=. -fPIC \
	-fvisibility=hidden -fno-plt -fno-semantic-interposition -fno-strict-aliasing -fno-math-errno \
	-fcf-protection=none -ffunction-sections $(CFLAGS)
LINK_FLAGS = $(FLAGS_$(VARIANT)) -Wl,--gc-sections,--as-needed,-z,noexecstack -lm $(LDFLAGS)

SOURCES := $(sort $(shell find src -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/objects/%.o)
UNIT = *
UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/$(UNIT)_test.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/objects/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))

# $(call setting,NAME,TEXT) is a file that changes when the text does, for targets to depend on.
setting = $(shell file=$(BUILD)/settings/$1; echo '$2' | cmp -s - $$file || \
	{ mkdir -p $(BUILD)/settings; echo '$2' >$$file; }; echo $$file)

# Debian packages, by what needs them.
PACKAGES_build = gcc libc6-dev libxxhash-dev
PACKAGES_test = libcmocka-dev libzydis-dev python3

$(BUILD)/settings/%-packages-installed: Makefile
	$Qscripts/install-packages $(PACKAGES_$*)
	$Qtouch $@

all: $(VM) $(BUILD)/jdk/bin/java

$(BUILD)/jdk/bin/java: scripts/make-home $(call setting,jdk,$(JDK) $(shell cksum <$(JDK)/release))
	$Qscripts/make-home $(JDK) $(BUILD)/jdk

$(VM): $(OBJECTS) $(call setting,link,$(OBJECTS) $(LINK_FLAGS))
	@echo "link $@"
	$Qmkdir -p $(@D)
	$Qscripts/link $(CC) -shared -Wl,-soname,libjvm.so,-z,defs,-z,nodelete,-Bsymbolic,-O1 -o $@ \
		$(OBJECTS) $(LINK_FLAGS)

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

unit: $(UNIT_TESTS) $(BUILD)/jdk/bin/java
	$Qfor test in $(UNIT_TESTS); do JDK=$(JDK) $$test || exit 1; done

clean:
	rm -rf build

-include $(OBJECTS:.o=.d) $(wildcard $(BUILD)/objects/tests/unit/*.d)

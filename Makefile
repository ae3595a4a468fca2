JDK ?= /usr/lib/jvm/temurin-25-jdk-amd64
OPTIMIZE ?= -O2 -DNDEBUG
CFLAGS = -std=gnu2x -g $(OPTIMIZE) -Wall -Wextra -Werror -fPIC -fvisibility=hidden -fno-strict-aliasing \
	-march=x86-64-v2 -D_GNU_SOURCE -Isrc -isystem $(JDK)/include -isystem $(JDK)/include/linux
OBJECTS = $(patsubst src/%.c,build/objects/%.o,$(shell find src -name '*.c'))

build/libjvm.so: $(OBJECTS)
	$(CC) -shared -Wl,-soname,libjvm.so,-z,defs -o $@ $^ -lm

build/objects/%.o: src/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)

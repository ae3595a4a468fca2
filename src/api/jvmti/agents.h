// Agents, as the rest of the VM sees them; jdk/boot.h has the moments at which it calls them.
// docs/agents.md explains the parts of this folder.
#pragma once

#include "base/arena.h"
#include "thread/thread.h"

#include <jvmti.h>

// Loads an agent into the running VM, on a RUNNING thread that has a java.lang.Thread. For a Java agent the
// library is "instrument" and the options are "JAR=OPTIONS". Gives the answer that attaching tools expect:
// "return code: N\n", or why it could not be called. Leaves nothing pending.
const char *agent_attach(Thread *thread, Arena *arena, const char *library, bool is_path,
                         const char *agent_options);

// Loads a module of the JDK that an agent needs, and that a modular program's boot layer may lack. May throw.
bool agent_load_module(Thread *thread, const char *name);

// GetEnv, for a version of JVMTI.
jint jvmti_create_environment(jvmtiEnv **result, jint version);

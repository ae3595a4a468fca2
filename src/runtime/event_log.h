// The plain logs: -verbose:class, -verbose:jni, -XX:+PrintCompilation and -XX:+PerfMap.
// They are listeners of base/events.h, and know nothing else of the parts that they describe.
#pragma once

// Starts the logs that the options ask for. Call before any code is generated or any class is loaded.
void event_log_initialize(void);

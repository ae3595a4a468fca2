// The plain logs: -verbose:class, -verbose:jni, -XX:+PrintCompilation and -XX:+PerfMap.
// They are listeners of base/events.h, and know nothing else of the parts that they describe.
#pragma once

#include <stdbool.h>

// Starts the logs that the options ask for. Call before any code is generated or any class is loaded.
void event_log_initialize(void);

// Turns -verbose:class on or off while the program runs. Only in a pause.
void event_log_switch_classes(bool is_on);

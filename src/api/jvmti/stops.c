#include "api/jvmti/stops.h"

#include "interp/stepping.h"
#include "model/assumptions.h"

#include <stdlib.h>

void stops_add(Stop **list, MethodBody *body, int bci) {
    Stop *stop = os_allocate(sizeof *stop);
    *stop = (Stop){body, bci, *list};
    *list = stop;
    stepping_add_stop(body, bci);
}

void stops_remove_in(Stop **list, const Class *type) {
    for (Stop *stop; (stop = *list);) {
        if (type && stop->body->method->holder != type) {
            list = &stop->next;
            continue;
        }
        *list = stop->next;
        stepping_remove_stop(stop->body, stop->bci);
        free(stop);
    }
}

void stops_remove(Stop **list) { stops_remove_in(list, NULL); }

void stops_gather(const Stop *list, Table *bodies) {
    for (; list; list = list->next)
        if (!list->next || list->next->body != list->body)
            table_insert(bodies, hash_word((uintptr_t)list->body), list->body);
}

void stops_leave_compiled_code(Thread *thread, Table *bodies) {
    safepoint_begin(thread);
    bool has_any = jit_invalidate_bodies(bodies, "a debugger stops in it");
    safepoint_end(thread);
    table_release(bodies);
    if (has_any) jit_stop_invalid_code(thread);
}

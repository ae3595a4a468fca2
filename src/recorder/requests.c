// The way that a request for a class takes through the loaders.
//
// The library's loadClass asks the VM whether each loader on the way up has the class, and in the end
// somebody defines it. Those questions and that definition are all that the VM sees, so requests are told
// apart by name.
#include "loader/loader.h"
#include "recorder/recording.h"

#include <stdlib.h>

#define PATH_LIMIT 16
#define OPEN_LIMIT 32

typedef struct {
    Text name; // on the C heap
    Moment start;
    int thread;
    Place trigger;
    int asked[PATH_LIMIT], asked_count;
    int searches;  // by the VM, that have not ended
    bool is_by_vm; // and so ends with its search
    bool has_reached_boot, was_defined, was_refused, is_built_in;
    int type, owner; // once it is found
} Request;

// The innermost last. If Java code has begun one and finds nothing, the VM is not told, and it stays open.
typedef VECTOR(Request) Requests;

static VECTOR(Requests *) all_requests;

static Requests *current_requests(void) {
    Requests *requests = entry_of(ENTRY_REQUESTS, current_thread->id, sizeof *requests);
    if (requests->items) return requests;
    requests->items = vector_grow(&recording.arena, NULL, sizeof(Request), &requests->capacity);
    VECTOR_PUSH(&recording.arena, &all_requests, requests);
    return requests;
}

static void write_hop(Json *json, int loader, const char *what) {
    json_open(json, NULL, '{');
    json_number(json, "loader", loader);
    json_string(json, "what", what);
    json_close(json, '}');
}

// A loader that was asked later than the one that defined the class, or any if none did, has not found it.
static void write_path(Json *json, const Request *request) {
    int count = request->asked_count, owner = 0;
    while (owner < count && request->asked[owner] != request->owner) owner++;
    bool is_found = request->type != NO_ID;
    json_open(json, "path", '[');
    for (int i = 0; i < count - (is_found && !request->was_defined && owner == count - 1); i++)
        write_hop(json, request->asked[i], "asked");
    for (int i = count - 1; i > (is_found ? owner : -1); i--)
        write_hop(json, request->asked[i], request->was_refused && i == 0 ? "refused" : "not found");
    if (is_found) write_hop(json, request->owner, request->was_defined ? "defined" : "had it");
    json_close(json, ']');
    json_flag(json, "shortcut",
              request->is_built_in && !request->has_reached_boot && (request->was_defined || owner == count));
}

static void close_request(Requests *requests, Request *request) {
    Json *json = record_open_at(LIST_REQUESTS, request->start);
    json_string(json, "name", name_with_dots(&recording.scratch, request->name));
    json_number(json, "thread", request->thread);
    json_optional(json, "class", request->type);
    write_place(json, "at", request->trigger);
    write_path(json, request);
    record_close(json);
    free((void *)request->name.bytes);
    memmove(request, request + 1, (size_t)(requests->items + --requests->count - request) * sizeof *request);
}

static Request *find_request(Text name) {
    Requests *requests = entry_find(ENTRY_REQUESTS, current_thread->id);
    for (uint32_t i = requests ? requests->count : 0; i-- > 0;)
        if (text_equal(requests->items[i].name, name)) return &requests->items[i];
    return NULL;
}

// Some of the JDK's modules, such as the compiler, are in the application loader too.
static bool is_within_the_jdk(const Loader *loader) {
    StackWalk walk = stack_walk(current_thread);
    if (!loader->is_builtin || !stack_next_method(&walk)) return false;
    const Class *asking = walk.body->method->holder;
    return asking->loader == loader && !class_is_own(asking);
}

// NULL for what is the JDK's own business, and if there is no room.
static Request *open_request(const Loader *loader, Text name) {
    if (loader_is_of_the_jdk(loader) || is_within_the_jdk(loader) || !list_has_room(LIST_REQUESTS, true))
        return NULL;
    Requests *requests = current_requests();
    if (requests->count == OPEN_LIMIT) close_request(requests, requests->items);
    Request request = {.name = {memcpy(os_allocate(name.length + 1), name.bytes, name.length), name.length},
                       .start = moment_now(),
                       .thread = thread_id(current_thread),
                       .trigger = trigger_find(name).place,
                       .type = NO_ID,
                       .owner = NO_ID};
    VECTOR_PUSH(&recording.arena, requests, request);
    return &requests->items[requests->count - 1];
}

static Request *ask(const Loader *loader, Text name) {
    Request *request = find_request(name);
    // Nobody is asked after the boot loader, so this is another attempt.
    if (request && request->has_reached_boot && !request->searches) {
        close_request(current_requests(), request);
        request = NULL;
    }
    if (!request && !(request = open_request(loader, name))) return NULL;
    int id = loader_id(loader), count = request->asked_count;
    if (count < PATH_LIMIT && (count == 0 || request->asked[count - 1] != id))
        request->asked[request->asked_count++] = id;
    request->has_reached_boot |= loader == boot_loader;
    return request;
}

static void settle(Request *request, const Class *type, bool was_defined) {
    if (type && request->type == NO_ID) {
        request->type = class_id(type);
        request->owner = loader_id(type->loader);
        request->is_built_in = type->loader->is_builtin;
        request->was_defined = was_defined;
    }
    if (!request->searches && (type || request->is_by_vm || request->was_refused))
        close_request(current_requests(), request);
}

void record_question(const LoaderAskedEvent *event) { ask(event->loader, event->name); }

void record_answer(const LoaderAnsweredEvent *event) {
    Request *request = event->type ? find_request(event->name) : NULL;
    if (request) settle(request, event->type, false);
}

void request_begin_search(const Loader *loader, Text name) {
    Request *request = ask(loader, name);
    if (!request) return;
    request->is_by_vm |= request->asked_count == 1;
    request->searches++;
}

void request_end_search(Text name, const Class *type, bool was_refused) {
    Request *request = find_request(name);
    if (!request || !request->searches) return;
    request->searches--;
    request->was_refused |= was_refused;
    settle(request, type, false);
}

void request_note_definition(Text name, const Class *type) {
    Request *request = name.bytes && !(type && type->is_hidden) ? find_request(name) : NULL;
    if (!request) return;
    request->was_refused = !type;
    settle(request, type, true);
}

static void close_all(Requests *requests) {
    while (requests && requests->count) close_request(requests, requests->items);
}

void requests_end_thread(uint64_t id) { close_all(entry_retire(ENTRY_REQUESTS, id)); }

void requests_finish_recording(void) {
    for (uint32_t i = 0; i < all_requests.count; i++) close_all(all_requests.items[i]);
    memset(&all_requests, 0, sizeof all_requests);
}

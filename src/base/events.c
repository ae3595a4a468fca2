#include "base/events.h"

#include "base/os.h"

typedef struct Subscription {
    EventListener *listener;
    _Atomic bool is_active;
    struct Subscription *_Atomic next;
} Subscription;

bool event_has_listener[EVENT_KIND_COUNT];

// The lists only grow, at their ends, so delivery takes no lock and keeps the order of subscription.
static Subscription *_Atomic subscriptions[EVENT_KIND_COUNT];

static Mutex lock;

static void subscribe(EventKind kind, EventListener *listener, bool is_active) {
    mutex_lock(&lock);
    Subscription *_Atomic *link = &subscriptions[kind];
    while (*link && (*link)->listener != listener) link = &(*link)->next;
    if (!*link) {
        Subscription *added = os_allocate(sizeof *added);
        added->listener = listener;
        *link = added;
    }
    (*link)->is_active = is_active;
    const Subscription *active = subscriptions[kind];
    while (active && !active->is_active) active = active->next;
    event_has_listener[kind] = active != NULL;
    mutex_unlock(&lock);
}

void event_listen(EventKind kind, EventListener *listener) { subscribe(kind, listener, true); }
void event_ignore(EventKind kind, EventListener *listener) { subscribe(kind, listener, false); }

void event_deliver(EventKind kind, const void *payload) {
    for (Subscription *each = subscriptions[kind]; each; each = each->next)
        if (each->is_active) each->listener(payload);
}

#include "base/events.h"

#include "base/os.h"

typedef struct Subscription {
    EventListener *listener;
    struct Subscription *_Atomic next;
} Subscription;

bool event_has_listener[EVENT_KIND_COUNT];

// The lists only grow, at their ends, so delivery takes no lock and keeps the order of subscription.
static Subscription *_Atomic subscriptions[EVENT_KIND_COUNT];

void event_listen(EventKind kind, EventListener *listener) {
    Subscription *added = os_allocate(sizeof *added);
    added->listener = listener;
    Subscription *_Atomic *link = &subscriptions[kind];
    for (Subscription *found = NULL; !atomic_compare_exchange_strong(link, &found, added); found = NULL)
        link = &found->next;
    event_has_listener[kind] = true;
}

void event_deliver(EventKind kind, const void *payload) {
    for (Subscription *each = subscriptions[kind]; each; each = each->next) each->listener(payload);
}

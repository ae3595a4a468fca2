// Marking, object by object, while the program has few objects of its own. Colours are read from the
// collector's bitmap and from its reports of what it has scanned; each record has the nodes that changed
// since the last.
#include "base/checksum.h"
#include "gc/cards.h"
#include "gc/marks.h"
#include "recorder/steps.h"
#include "thread/safepoint.h"

#include <unistd.h>

#define NODE_LIMIT 64

typedef enum { WHITE, GREY, BLACK, OUTSIDE } Colour;

typedef struct {
    Followed *followed;
    bool is_scanned;
    // As it was last written.
    Colour colour;
    bool is_dirty;
    uint64_t edges; // a checksum
} Node;

static struct {
    Node nodes[NODE_LIMIT];
    uint32_t count, gc;
    int64_t left_out;
} graph;

static const Object *object_of(const Node *node) { return ref_decode(node->followed->object); }
static const char *name_of(const Node *node) {
    return slot_phrase((Slot){KIND_REFERENCE, value_object(object_of(node))});
}

#define FOR_EACH_NODE(node)                                                  \
    for (Node *node = graph.nodes; node < graph.nodes + graph.count; node++) \
        if (object_of(node))

static Node *node_of(const Object *object) {
    FOR_EACH_NODE(node) {
        if (object_of(node) == object) return node;
    }
    return NULL;
}

static Colour colour_of(const Node *node) {
    Ref reference = node->followed->object;
    return !marks_cover(reference)     ? OUTSIDE
           : marks_is_white(reference) ? WHITE
           : node->is_scanned          ? BLACK
                                       : GREY;
}

// Only incremental update looks at cards.
static bool is_on_dirty_card(const Node *node) {
    const char *start = (const char *)object_of(node);
    if (marks.phase != MARKS_INCREMENTAL || colour_of(node) == OUTSIDE) return false;
    for (size_t card = card_index(start); card <= card_index(start + object_size(object_of(node)) - 1);
         card++)
        if (*card_at(card) == CARD_DIRTY || marks.modified_cards[card] == CARD_DIRTY) return true;
    return false;
}

static Text edges_of(const Node *node) {
    Json json = {.arena = &recording.scratch};
    const Class *type = object_class(object_of(node));
    json_open(&json, NULL, '[');
    for (uint32_t i = 0, count = shown_value_count(node->followed); i < count; i++) {
        const Node *target = node_of(slot_object(shown_value(node->followed, i)));
        if (!target) continue;
        json_open(&json, NULL, '{');
        json_text(&json, "name",
                  type->component ? text_of(phrase("[%u]", i)) : node->followed->layout->fields[i].name);
        json_number(&json, "to", target->followed->id);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    return buffer_text(&json);
}

static uint64_t checksum_of(Text edges) { return checksum(edges.bytes, edges.length, 0); }

static void write_if_changed(Json *json, Node *node) {
    static const char *const colours[] = {"white", "grey", "black", "young"};
    Text edges = edges_of(node);
    Node now = {node->followed, node->is_scanned, colour_of(node), is_on_dirty_card(node),
                checksum_of(edges)};
    if (now.colour == node->colour && now.is_dirty == node->is_dirty && now.edges == node->edges) return;
    *node = now;
    json_open(json, NULL, '{');
    json_number(json, "object", node->followed->id);
    json_string(json, "colour", colours[node->colour]);
    json_flag(json, "dirty", node->is_dirty);
    json_copy(json, "refs", edges);
    json_close(json, '}');
}

typedef enum { EVERY_CHANGE, ONLY_IF_CHANGED, ONLY_THAT_NODE } Extent;

static void report(const char *what, Node *subject, Extent extent, const char *sentence) {
    Json nodes = {.arena = &recording.scratch};
    json_open(&nodes, NULL, '[');
    FOR_EACH_NODE(node) {
        if (extent != ONLY_THAT_NODE || node == subject) write_if_changed(&nodes, node);
    }
    if (extent == ONLY_IF_CHANGED && nodes.length == 1) return;
    json_close(&nodes, ']');
    Json *json = record_now(LIST_MARKS);
    if (!json) return;
    json_number(json, "gc", graph.gc);
    json_string(json, "what", what);
    if (subject) json_number(json, "object", subject->followed->id);
    json_string(json, "says", sentence);
    json_copy(json, "nodes", buffer_text(&nodes));
    record_close(json);
}

// The marker runs on once a pause wants it to.
static void let_the_program_run(int64_t milliseconds) {
    for (; milliseconds > 0 && !(current_thread && safepoint_is_requested(current_thread)); milliseconds--)
        usleep(1000);
}

// This takes the lock itself, so that it can wait without it.
static void on_scanned(const void *payload) {
    if (!recording_enter()) return;
    Node *node = node_of(((const ObjectScannedEvent *)payload)->object);
    int64_t delay = node && !recording_is_in_pause() ? recording.settings.marking_delay : 0;
    if (node) marking_note_stores(); // one that no step has seen yet would pass for part of the scan
    if (node && node->colour == WHITE)
        report("roots", node, ONLY_THAT_NODE,
               phrase("%s turns grey: a static field, or another object that is not shown, points to it.",
                      name_of(node)));
    if (node) {
        node->is_scanned = true;
        report(
            "scan", node, EVERY_CHANGE,
            phrase("The marker scans %s, which turns black; the white objects that it points to turn grey.",
                   name_of(node)));
    }
    recording_leave();
    let_the_program_run(delay);
}

static void drop_graph(void) {
    graph.count = 0;
    event_ignore(EVENT_ObjectScanned, on_scanned);
}

static void begin_graph(void) {
    drop_graph();
    for (uint32_t i = 0; i < followed_objects.count; i++) {
        Followed *followed = followed_objects.items[i];
        if (!followed->is_own || !followed->object.bits) continue;
        if (graph.count == NODE_LIMIT) return graph.left_out++, drop_graph();
        graph.nodes[graph.count++] = (Node){.followed = followed};
    }
    if (!graph.count || !list_has_room(LIST_MARKS, false)) return drop_graph();
    graph.gc = latest_pause_id() +
               (marks.phase == MARKS_SNAPSHOT); // G1's cycle is numbered after the pause that starts it
    event_listen(EVENT_ObjectScanned, on_scanned);
    report("begin", NULL, EVERY_CHANGE,
           marks.phase == MARKS_STOPPED
               ? "Marking begins, with the program stopped. Every object is white: not yet known to be alive."
           : marks.phase == MARKS_SNAPSHOT ? "Marking begins beside the program, and will keep all that is "
                                             "reachable now: the snapshot. Old objects are white."
                                           : "Marking begins beside the program, whose stores will dirty "
                                             "cards for a second look. Old objects are white.");
}

static void end_graph(void) {
    int dead = 0;
    FOR_EACH_NODE(node) dead += colour_of(node) == WHITE;
    report(
        "end", NULL, EVERY_CHANGE,
        dead
            ? phrase("Nothing is grey, so marking ends. What is still white is garbage: %d of these objects.",
                     dead)
            : "Nothing is grey, so marking ends. None of these objects is white, so all stay.");
    drop_graph();
}

void record_marking(const MarkingAdvancedEvent *event) {
    if (event->stage == MARKING_BEGAN) return begin_graph();
    if (!graph.count) return;
    if (event->stage == MARKING_ENDED)
        end_graph();
    else if (event->stage == MARKING_SCANNED_ROOTS)
        report("roots", NULL, ONLY_IF_CHANGED,
               "White objects that the roots point to turn grey: found, but not yet scanned.");
    else
        report("rescan", NULL, ONLY_IF_CHANGED,
               "The marker goes over the dirty cards again, and turns grey the white objects that marked "
               "ones on them point to.");
}

static bool was_logged_by_barrier(const Node *node) {
    for (size_t i = marks.log_count; i-- > 0;)
        if (marks.log[i] == node->followed->object.bits) return true;
    return false;
}

void marking_note_stores(void) {
    FOR_EACH_NODE(node) {
        if (checksum_of(edges_of(node)) == node->edges) continue;
        report("store", node, ONLY_THAT_NODE,
               phrase("The program changes a reference in %s%s.", name_of(node),
                      is_on_dirty_card(node) ? ", and the write barrier dirties its card" : ""));
    }
    FOR_EACH_NODE(node) {
        if (marks.phase == MARKS_SNAPSHOT && node->colour == WHITE && colour_of(node) != WHITE &&
            was_logged_by_barrier(node))
            report("barrier", node, ONLY_THAT_NODE,
                   phrase("A reference to %s is overwritten (or read, if it is weak), so the barrier turns "
                          "it grey: "
                          "all that was reachable in the snapshot must stay.",
                          name_of(node)));
    }
}

void marking_finish_recording(void) {
    drop_graph();
    if (graph.left_out)
        recording_omit(
            "marks", graph.left_out,
            phrase("Marking is shown only while steps have reached at most %d of the program's objects.",
                   NODE_LIMIT));
    graph.left_out = 0;
}

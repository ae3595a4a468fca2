// The tri-colour marker (the colours are in gc/marks.h). It serves the compactor within one pause, and the
// concurrent collectors across several; then it covers only old regions, and all survivors are roots.
#pragma once

#include "gc/marks.h"
#include "gc/references.h"

// Sets the marked limits and enters that phase. In a pause.
void marker_begin(MarksPhase phase, SoftPolicy soft_policy);

// Turns grey what the roots point to. In a pause; unless MARKS_STOPPED, after an evacuation.
void marker_scan_roots(int workers);

// Turns grey objects black. Stops early, and returns false, when `yielding` (unless NULL) is asked to stop
// for a pause.
bool marker_trace(int workers, const Thread *yielding);

// Incremental update: turns grey what marked objects on the region's modified cards point to, and returns
// the number of those cards. One thread at a time.
size_t marker_rescan_modified_cards(Region *region);

// Roughly how many bytes the grey objects lead to.
size_t marker_backlog(void);

// Traces what is left, processes references, sets each region's live_bytes and enters MARKS_FINAL.
// In a pause.
void marker_finish(int workers);

// Drops a marking that a full collection has overtaken.
void marker_abandon(void);

// A WeakUpdate for MARKS_FINAL.
bool marker_is_alive(Ref *slot);

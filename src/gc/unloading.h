// The collector's part in unloading classes and freeing compiled code.
//
// To a marking, the root slots of a mortal realm (model/realm.h) are not roots: it follows them when it
// reaches the realm. An object leads to its class's realm, a mirror to that of the class that it stands for,
// and a ClassLoader to its own. Evacuations take all slots as roots, so they pay nothing for this.
#pragma once

#include "model/object.h"

// For an object whose class has leads_to_realm. Any worker, also while the program runs.
void unloading_follow_object(const Object *object, RefVisitor *shade, void *worker);

// The rest only in a pause. Before a marking begins.
void unloading_begin(void);
// Follows the realms and the compiled code that threads are using.
void unloading_follow_roots(RefVisitor *shade, void *worker);
// Follows the compiled code whose conditions have been reached. False if there was none.
bool unloading_follow_code(RefVisitor *shade, void *worker);
// When a snapshot has been traced: frees the code whose conditions it has not reached. Tracing must go on.
void unloading_doom_realms(void);

// Once the dead objects of a marking are gone: frees the dead realms. Any RUNNING thread.
void unloading_purge(void);

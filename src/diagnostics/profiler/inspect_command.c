// Carafe.inspect: recording and sampling a running program for a while.
#include "base/options.h"
#include "diagnostics/commands.h"
#include "diagnostics/profiler/profiler.h"
#include "recorder/recorder.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_INSPECTION_SECONDS 3600

// The tool has another working folder than the VM.
static const char *new_file_path(Request *request, const char *parameter) {
    const char *path = request_text(request, parameter);
    if (!*path) return NULL;
    if (access(path, F_OK) == 0 && !request_flag(request, "-overwrite"))
        request_refuse(request, "%s exists; -overwrite replaces it.", path);
    path = absolute_path(request->arena, path);
    if (access(dirname(arena_copy_text(request->arena, text_of(path))), W_OK) != 0)
        request_refuse(request, "Cannot write %s: %s", path, strerror(errno));
    return path;
}

// The file is made anew, so that no link is followed.
static void create_stacks_file(Request *request, const char *path) {
    struct stat present;
    if (request_flag(request, "-overwrite") && lstat(path, &present) == 0 &&
        (S_ISREG(present.st_mode) || S_ISLNK(present.st_mode)))
        unlink(path);
    const char *problem = profiler_write_stacks_to(request->arena, path, "wex");
    if (problem) request_refuse(request, "%s", problem);
}

static void inspect(Request *request, const RecorderSettings *settings, const char *stacks_path,
                    int64_t seconds) {
    // Under -XX:Profile, samples reach the recorder anyway.
    const char *problem = options.profile ? NULL : profiler_start();
    if (problem) return request_refuse(request, "%s", problem);
    char *error = NULL;
    bool has_begun = recorder_start(request->thread, settings, &error);
    if (has_begun && stacks_path) create_stacks_file(request, stacks_path);
    if (has_begun) profiler_keep_up(request->thread, os_monotonic_nanos() + seconds * 1000000000);
    if (!options.profile && !profiler_stop())
        request_refuse(request, "Cannot write %s: %s", stacks_path, strerror(errno));
    if (has_begun && recorder_stop(request->thread, &error))
        fprintf(request->out, "Wrote %s. Only its owner can read it, since it can hold the program's data.\n",
                settings->path);
    if (error) request_refuse(request, "%s", error);
    free(error);
}

void command_inspect(Request *request) {
    static _Atomic bool is_busy;
    int64_t seconds = request_number(request, "seconds");
    const char *stacks_path = new_file_path(request, "stacks"), *methods = request_text(request, "methods");
    RecorderSettings settings = {.path = new_file_path(request, "filename"),
                                 .step_limit = request_number(request, "steps"),
                                 .methods = *methods ? methods : NULL,
                                 .sample_interval = options.profile_interval * 1000000};
    if (!settings.path) request_refuse(request, "The page needs a name.");
    if (seconds > LONGEST_INSPECTION_SECONDS)
        request_refuse(request, "A recording takes at most %d seconds.", LONGEST_INSPECTION_SECONDS);
    if (stacks_path && settings.path && strcmp(stacks_path, settings.path) == 0)
        request_refuse(request, "The page and the stacks need a file each.");
    if (stacks_path && options.profile)
        request_refuse(request, "The stacks go to the file of -XX:Profile already.");
    if (request->refusal) return;
    if (atomic_exchange(&is_busy, true)) return request_refuse(request, "A recording is under way already");
    inspect(request, &settings, stacks_path, seconds);
    is_busy = false;
}

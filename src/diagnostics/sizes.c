#include "diagnostics/sizes.h"

Scale request_scale(Request *request) {
    static const Scale scales[] = {{1, "B"}, {KIB, "KB"}, {MIB, "MB"}, {GIB, "GB"}};
    const char *name = request_text(request, "scale");
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        if (*name && strncasecmp(name, scales[i].name, strlen(name)) == 0) return scales[i];
    if (strcmp(name, "1") != 0) request_refuse(request, "The scale is 1, KB, MB or GB, not '%s'.", name);
    return scales[0];
}

#include "check/baseline.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct baseline baseline = {0};
    struct eltool_error error;
    if (read_listing(&arena, &baseline, arena_copy(&arena, (const char *)data, size), "listing",
                     &error))
        list_each (file, baseline.files)
            list_each (export, (*file)->exports)
                touch(export->name);
    arena_release(&arena);
    return 0;
}

#include "check/baseline/baseline.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    listed_symbols rows = {0};
    struct eltool_error error;
    read_listing(&arena, arena_copy(&arena, (const char *)data, size), "listing", &rows, &error);
    list_each (row, rows) {
        touch(row->file);
        touch(row->symbol.name);
        touch(row->symbol.type);
    }
    arena_release(&arena);
    return 0;
}

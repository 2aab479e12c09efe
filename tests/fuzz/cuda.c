/* A toolkit's headers, and saved tables. Nothing but identifiers may come out. */
#include "cuda/table.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cuda_table table = {0};
    struct eltool_error error;
    const char *text = arena_copy(&table.arena, (const char *)data, size);
    read_toolkit_headers(&table, (text_list){&text, 1, 1}, "include", &error);
    read_saved_table(&table, text, "saved", &error);
    list_each (row, table.rows)
        if (!is_identifier(row->name) || (row->symbol && !is_identifier(row->symbol)))
            abort();
    arena_release(&table.arena);
    return 0;
}

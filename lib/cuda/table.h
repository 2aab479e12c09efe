/* The cuGetProcAddress table, and the sources that fill it. */
#ifndef CUDA_TABLE_H
#define CUDA_TABLE_H

#include <ctype.h>

#include "base/error.h"
#include "base/span.h"

struct cuda_table {
    struct arena arena;
    struct eltool_cuda_table public;
    LIST(struct eltool_cuda_row) rows;
};

#define IDENTIFIER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Names become identifiers in generated C, so nothing else is let into a table. */
static inline bool is_identifier(const char *text)
{
    return *text && !isdigit((unsigned char)*text) && !text[strspn(text, IDENTIFIER_LETTERS)];
}

/* saved.c. What `eltool cuda-table` wrote, in any format. */
bool read_saved_table(struct cuda_table *table, const char *text, const char *path,
                      struct eltool_error *error);

/* toolkit.c */
bool read_toolkit(struct cuda_table *table, const char *folder, struct eltool_error *error);

bool read_toolkit_headers(struct cuda_table *table, text_list texts, const char *folder,
                          struct eltool_error *error);
/* driver.c */
bool read_driver(struct cuda_table *table, const char *path, unsigned timeout_seconds,
                 struct eltool_error *error);

/* probe.c. This runs in the child, and writes a saved table or a line that starts with `!`. */
struct probe_request {
    const char *path;
    text_list exports, names;
};

void probe_driver(int descriptor, void *request);

#endif

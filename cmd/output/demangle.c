/* C++ and Rust names, through libiberty. */
#define HAVE_DECL_BASENAME 1 /* or its header declares basename against <string.h> */
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "output/escape.h"

/*
 * A name of a few hundred bytes can stand for gigabytes, so one that grows past this is left
 * alone.
 */
enum {
    LONGEST_DEMANGLED = 64 * 1024
};

struct sink {
    struct buffer *buffer;
    jmp_buf too_long;
};

static void collect(const char *text, size_t length, void *data)
{
    struct sink *sink = data;
    if (sink->buffer->used + length > LONGEST_DEMANGLED)
        longjmp(sink->too_long, 1);
    put_bytes(sink->buffer, text, length);
}

const char *demangled(struct buffer *scratch, const char *name)
{
    struct sink sink = {.buffer = scratch};
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        return name;
    if (setjmp(sink.too_long))
        return name;
    /* Rust's older names are also valid C++, so Rust is asked first. */
    scratch->used = 0;
    if (rust_demangle_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, &sink))
        return buffer_text(scratch);
    scratch->used = 0;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, &sink)
               ? buffer_text(scratch)
               : name;
}

/* gzip through ISA-L, which is twice as fast as libarchive and also tests the checksum. */
#include <isa-l/igzip_lib.h>

#include "base/lazy.h"
#include "package/decompression.h"

enum {
    LONGEST_HEADER = 70 * 1024,
    FIRST_BYTE = 0x1f
};

struct gzip {
    struct {
        __typeof__(isal_inflate_init) *start;
        __typeof__(isal_inflate) *inflate;
    } isal;
    struct source *source;
    bool is_in_stream;
    struct inflate_state state;
    /* The struct is the caller's, and a later ISA-L may have added fields. */
    unsigned char spare[4096];
};

struct gzip *new_gzip(struct source *source, struct arena *arena)
{
    static const char *const names[] = {"isal_inflate_init", "isal_inflate", NULL};
    struct eltool_error ignored;
    struct gzip *gzip = arena_new(arena, struct gzip, 1);
    if (!gzip || !open_lazily("libisal.so.2", names, &gzip->isal, &ignored))
        return NULL;
    gzip->source = source;
    return gzip;
}

static bool refill(struct gzip *gzip)
{
    gzip->source->position -= gzip->state.avail_in;
    ssize_t got = read_source(gzip->source);
    gzip->state.next_in = gzip->source->block;
    gzip->state.avail_in = got < 0 ? 0 : (uint32_t)got;
    return got > 0;
}

/* A file can hold several streams, as an apk does. Trailing bytes are ignored, as by gzip(1). */
static bool begin_stream(struct gzip *gzip)
{
    struct inflate_state *state = &gzip->state;
    bool has_all = gzip->source->position == gzip->source->extent.size;
    /* ISA-L loses its place in a header that comes in two pieces. */
    if (state->avail_in < LONGEST_HEADER && !has_all && !refill(gzip))
        return false;
    if (!state->avail_in || *state->next_in != FIRST_BYTE)
        return false;
    uint8_t *input = state->next_in;
    uint32_t available = state->avail_in;
    gzip->isal.start(state);
    state->crc_flag = ISAL_GZIP;
    state->next_in = input;
    state->avail_in = available;
    return gzip->is_in_stream = true;
}

static size_t inflate_some(struct gzip *gzip, unsigned char *block)
{
    struct inflate_state *state = &gzip->state;
    struct reading *reading = gzip->source->reading;
    bool has_input = state->avail_in || refill(gzip);
    state->next_out = block;
    state->avail_out = BLOCK_SIZE;
    int result = gzip->isal.inflate(state);
    size_t size = BLOCK_SIZE - state->avail_out;
    gzip->is_in_stream = state->block_state != ISAL_BLOCK_FINISH;
    if (result == ISAL_INCORRECT_CHECKSUM)
        give_up_for_damage(reading, "its gzip checksum is wrong");
    else if (result != ISAL_DECOMP_OK)
        give_up_for_damage(reading, "its gzip data is not valid");
    else if (gzip->is_in_stream && !has_input && !size)
        give_up_for_damage(reading, "its gzip data ends early");
    return size;
}

ssize_t read_gzip(struct gzip *gzip, unsigned char *block)
{
    const struct reading *reading = gzip->source->reading;
    size_t size = 0;
    while (!size && !reading->has_failed && (gzip->is_in_stream || begin_stream(gzip)))
        size = inflate_some(gzip, block);
    return reading->has_failed ? -1 : (ssize_t)size;
}

/* gzip, whose checksum libarchive does not test: through ISA-L, or zlib at half the speed. */
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "base/lazy.h"
#include "package/stream.h"

enum {
    LONGEST_HEADER = 70 * 1024,
    WITH_GZIP_HEADER = 16 /* which zlib takes as more bits of window */
};

enum step {
    GOES_ON,
    ENDED,
    WRONG_CHECKSUM,
    NOT_VALID
};

struct gzip {
    struct source *source;
    bool is_in_stream;
    z_stream flow; /* has the input and the output for either library */
    struct {
        __typeof__(inflateInit2_) *open;
        __typeof__(inflateReset) *start;
        __typeof__(inflate) *inflate;
        __typeof__(inflateEnd) *close;
    } zlib;
    struct {
        __typeof__(isal_inflate_init) *start;
        __typeof__(isal_inflate) *inflate;
    } isal;
    struct inflate_state state;
    /* The struct is the caller's, and a later ISA-L may have added fields. */
    unsigned char spare[4096];
};

static enum step step_by_isal(struct gzip *gzip)
{
    struct inflate_state *state = &gzip->state;
    z_stream *flow = &gzip->flow;
    if (!gzip->is_in_stream) {
        gzip->isal.start(state);
        state->crc_flag = ISAL_GZIP;
    }
    state->next_in = flow->next_in;
    state->avail_in = flow->avail_in;
    state->next_out = flow->next_out;
    state->avail_out = flow->avail_out;
    int result = gzip->isal.inflate(state);
    flow->next_in = state->next_in;
    flow->avail_in = state->avail_in;
    flow->avail_out = state->avail_out;
    if (result != ISAL_DECOMP_OK)
        return result == ISAL_INCORRECT_CHECKSUM ? WRONG_CHECKSUM : NOT_VALID;
    return state->block_state == ISAL_BLOCK_FINISH ? ENDED : GOES_ON;
}

static enum step step_by_zlib(struct gzip *gzip)
{
    if (!gzip->is_in_stream)
        gzip->zlib.start(&gzip->flow);
    int result = gzip->zlib.inflate(&gzip->flow, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        give_up_for_memory(gzip->source->reading);
    if (result == Z_DATA_ERROR)
        return is_word_of("incorrect?data* incorrect?length*", gzip->flow.msg) ? WRONG_CHECKSUM
                                                                               : NOT_VALID;
    return result == Z_STREAM_END ? ENDED : GOES_ON;
}

struct gzip *open_gzip(struct source *source, struct arena *arena)
{
    static const char *const of_isal[] = {"isal_inflate_init", "isal_inflate", NULL};
    static const char *const of_zlib[] = {"inflateInit2_", "inflateReset", "inflate", "inflateEnd",
                                          NULL};
    struct eltool_error error;
    struct gzip *gzip = arena_new(arena, struct gzip, 1);
    if (gzip)
        gzip->source = source;
    if (gzip && open_lazily(ISAL_SONAME, of_isal, &gzip->isal, &error))
        return gzip;
    if (gzip && !open_lazily(ZLIB_SONAME, of_zlib, &gzip->zlib, &error))
        give_up(source->reading, error.status, "%s", error.message);
    else if (!gzip || gzip->zlib.open(&gzip->flow, MAX_WBITS + WITH_GZIP_HEADER, ZLIB_VERSION,
                                      sizeof gzip->flow) != Z_OK)
        give_up_for_memory(source->reading);
    else
        return gzip;
    return NULL;
}

static bool refill(struct gzip *gzip)
{
    gzip->source->position -= gzip->flow.avail_in;
    ssize_t got = read_source(gzip->source);
    gzip->flow.next_in = gzip->source->block;
    gzip->flow.avail_in = got < 0 ? 0 : (uInt)got;
    return got > 0;
}

/* A file can hold several streams, as an apk does. */
static bool has_next_stream(struct gzip *gzip)
{
    bool has_all = gzip->source->position == gzip->source->extent.size;
    /* ISA-L loses its place in a header that comes in two pieces. */
    if (gzip->flow.avail_in < LONGEST_HEADER && !has_all && !refill(gzip))
        return false;
    return has_magic((struct span){gzip->flow.next_in, gzip->flow.avail_in}, "\x1f\x8b");
}

static size_t inflate_some(struct gzip *gzip, unsigned char *bytes, size_t size)
{
    struct reading *reading = gzip->source->reading;
    bool has_input = gzip->flow.avail_in || refill(gzip);
    gzip->flow.next_out = bytes;
    gzip->flow.avail_out = (uInt)size;
    enum step step = gzip->zlib.inflate ? step_by_zlib(gzip) : step_by_isal(gzip);
    size -= gzip->flow.avail_out;
    gzip->is_in_stream = step != ENDED;
    if (step == WRONG_CHECKSUM)
        give_up_for_damage(reading, "its gzip checksum is wrong");
    else if (step == NOT_VALID)
        give_up_for_damage(reading, "its gzip data is not valid");
    else if (step == GOES_ON && !has_input && !size)
        give_up_for_damage(reading, "its gzip data ends early");
    return size;
}

ssize_t read_gzip(struct gzip *gzip, unsigned char *bytes, size_t size)
{
    const struct reading *reading = gzip->source->reading;
    size_t got = 0;
    while (!got && !reading->has_failed && (gzip->is_in_stream || has_next_stream(gzip)))
        got = inflate_some(gzip, bytes, size);
    return reading->has_failed ? -1 : (ssize_t)got;
}

struct extent close_gzip(struct gzip *gzip)
{
    uint64_t end = gzip->source->position - gzip->flow.avail_in;
    if (gzip->zlib.close)
        gzip->zlib.close(&gzip->flow);
    return extent_from(gzip->source->extent, end);
}

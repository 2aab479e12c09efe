/*
 * The small reads that open an object. Mapping a library costs several times as much as reading
 * the few kilobytes that say what it needs.
 */
#ifndef ELF_READER_H
#define ELF_READER_H

#include "elf/object.h"

enum {
    WINDOW_SIZE = 2048
};

struct window {
    uint64_t offset;
    size_t size;
    _Alignas(uint64_t) unsigned char bytes[WINDOW_SIZE];
};

/* Two windows, because records and the strings that they name are read in turn. */
struct reader {
    struct object *object;
    struct extent extent; /* unused once the object is mapped */
    int failure;          /* the errno value of a failed read */
    size_t read_size;     /* what the next read asks for; copying from a cold page is not free */
    struct advice *advice;
    size_t copied;
    struct span
        names; /* a copy of the end of DT_STRTAB, where linkers put libraries and versions */
    uint64_t first_name;

    unsigned newest;
    struct window windows[2];
};

void reader_start(struct reader *reader, struct object *object, struct extent extent,
                  struct advice *advice);
struct span read_window(struct reader *reader, uint64_t offset, size_t size);

static inline bool window_covers(const struct window *window, uint64_t offset, size_t size)
{
    return offset >= window->offset && fits(offset - window->offset, size, window->size);
}

/* All that is at hand from `offset` on, which is at least `size` bytes or nothing. */
static inline struct span reader_peek(struct reader *reader, uint64_t offset, size_t size)
{
    const struct window *window = &reader->windows[reader->newest];
    if (!window_covers(window, offset, size))
        return read_window(reader, offset, size);
    return (struct span){window->bytes + (offset - window->offset),
                         window->size - (offset - window->offset)};
}

/* At most WINDOW_SIZE bytes, valid until the next call; NULL if they are not all in the file. */
static inline const unsigned char *reader_bytes(struct reader *reader, uint64_t offset, size_t size)
{
    return reader_peek(reader, offset, size).data;
}

/* A copy of the string that starts at `offset` and ends within `limit` bytes, or NULL. */
const char *reader_string(struct reader *reader, uint64_t offset, uint64_t limit);

bool read_header(struct reader *reader, struct span start, struct eltool_error *error);
bool read_segments(struct reader *reader, struct span start, struct eltool_error *error);
bool truncated(const struct reader *reader, uint64_t wanted, struct eltool_error *error);
bool read_dynamic(struct reader *reader, struct eltool_error *error);
bool copy_dynamic_string(struct reader *reader, uint64_t index, const char **text,
                         struct eltool_error *error);
bool read_versions(struct reader *reader, struct eltool_error *error);
void read_notes(struct reader *reader);

static inline bool read_dynamic_string(struct reader *reader, uint64_t index, const char **text,
                                       struct eltool_error *error)
{
    *text = span_string(reader->names, index - reader->first_name);
    return *text || copy_dynamic_string(reader, index, text, error);
}

#endif

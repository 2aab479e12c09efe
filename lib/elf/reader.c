#include "elf/reader.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

/* Many entries may name one long string, so the total is limited, not each. */
enum {
    MOST_COPIED = 16 << 20
};

void reader_start(struct reader *reader, struct object *object, int descriptor)
{
    memset(reader, 0, offsetof(struct reader, windows));
    reader->object = object;
    reader->descriptor = descriptor;
    for (size_t i = 0; i < COUNT_OF(reader->windows); i++)
        reader->windows[i].offset = reader->windows[i].size = 0;
}

static bool covers(const struct window *window, uint64_t offset, size_t size)
{
    return offset >= window->offset && fits(offset - window->offset, size, window->size);
}

static struct span read_window(struct reader *reader, uint64_t offset, size_t size)
{
    const struct object *object = reader->object;
    if (!fits(offset, size, object->size))
        return (struct span){0};
    if (object->image.data)
        return (struct span){object->image.data + offset, object->size - offset};

    if (!covers(&reader->windows[reader->newest], offset, size))
        reader->newest ^= 1;
    struct window *window = &reader->windows[reader->newest];
    if (!covers(window, offset, size)) {
        ssize_t got = pread(reader->descriptor, window->bytes, WINDOW_SIZE, (off_t)offset);
        window->offset = offset;
        window->size = got < 0 ? 0 : (size_t)got;
        if (got < 0)
            reader->failure = errno;
        if (window->size < size)
            return (struct span){0};
    }
    size_t skipped = offset - window->offset;
    return (struct span){window->bytes + skipped, window->size - skipped};
}

/* All that is at hand from `offset` on, which is at least `size` bytes or nothing. */
static inline struct span peek(struct reader *reader, uint64_t offset, size_t size)
{
    const struct window *window = &reader->windows[reader->newest];
    if (!covers(window, offset, size))
        return read_window(reader, offset, size);
    return (struct span){window->bytes + (offset - window->offset),
                         window->size - (offset - window->offset)};
}

const unsigned char *reader_bytes(struct reader *reader, uint64_t offset, size_t size)
{
    return peek(reader, offset, size).data;
}

const unsigned char *reader_bytes_at(struct reader *reader, uint64_t address, size_t size)
{
    uint64_t offset, left;
    if (!object_locate(reader->object, address, &offset, &left) || left < size)
        return NULL;
    return reader_bytes(reader, offset, size);
}

static bool measure_string(struct reader *reader, uint64_t offset, uint64_t limit, size_t *length)
{
    for (*length = 0; *length < limit;) {
        struct span part = peek(reader, offset + *length, 1);
        if (!part.data)
            return false;
        size_t room = MIN(part.size, limit - *length);
        size_t filled = strnlen((const char *)part.data, room);
        *length += filled;
        if (filled < room)
            return true;
    }
    return false;
}

const char *reader_string(struct reader *reader, uint64_t offset, uint64_t limit)
{
    size_t length;
    if (!measure_string(reader, offset, MIN(limit, MOST_COPIED - reader->copied), &length))
        return NULL;
    reader->copied += length + 1;
    char *text = arena_alloc(&reader->object->arena, length + 1, 1);
    for (size_t done = 0; text && done < length;) {
        struct span part = peek(reader, offset + done, 1);
        if (!part.data)
            return NULL;
        size_t size = MIN(part.size, length - done);
        memcpy(text + done, part.data, size);
        done += size;
    }
    return text;
}

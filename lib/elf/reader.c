#include "elf/reader.h"

#include <errno.h>
#include <sys/param.h>

enum {
    USUAL_READ_SIZE = WINDOW_SIZE / 2
};

/* Many entries may name one long string, so the total is limited, not each. */
enum {
    MOST_COPIED = 16 << 20
};

void reader_start(struct reader *reader, struct object *object, struct extent extent,
                  struct advice *advice)
{
    memset(reader, 0, offsetof(struct reader, windows));
    reader->object = object;
    reader->extent = extent;
    reader->advice = advice;
    reader->read_size = USUAL_READ_SIZE;
    for (size_t i = 0; i < COUNT_OF(reader->windows); i++)
        reader->windows[i].offset = reader->windows[i].size = 0;
}

struct span read_window(struct reader *reader, uint64_t offset, size_t size)
{
    const struct object *object = reader->object;
    if (!fits(offset, size, object->size))
        return (struct span){0};
    if (object->image.data)
        return (struct span){object->image.data + offset, object->size - offset};

    if (!window_covers(&reader->windows[reader->newest], offset, size))
        reader->newest ^= 1;
    struct window *window = &reader->windows[reader->newest];
    if (!window_covers(window, offset, size)) {
        ssize_t got = extent_read(reader->extent, window->bytes,
                                  MIN(MAX(size, reader->read_size), WINDOW_SIZE), offset);
        reader->read_size = USUAL_READ_SIZE;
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

static bool measure_string(struct reader *reader, uint64_t offset, uint64_t limit, size_t *length)
{
    for (*length = 0; *length < limit;) {
        struct span part = reader_peek(reader, offset + *length, 1);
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

static const char *long_string(struct reader *reader, uint64_t offset, uint64_t limit)
{
    size_t length;
    if (!measure_string(reader, offset, limit, &length))
        return NULL;
    reader->copied += length + 1;
    char *text = arena_alloc(&reader->object->arena, length + 1, 1);
    for (size_t done = 0; text && done < length;) {
        struct span part = reader_peek(reader, offset + done, 1);
        if (!part.data)
            return NULL;
        size_t size = MIN(part.size, length - done);
        memcpy(text + done, part.data, size);
        done += size;
    }
    return text;
}

const char *reader_string(struct reader *reader, uint64_t offset, uint64_t limit)
{
    struct span part = reader_peek(reader, offset, 1);
    limit = MIN(limit, MOST_COPIED - reader->copied);
    const unsigned char *end = part.data ? memchr(part.data, 0, MIN(part.size, limit)) : NULL;
    if (!end)
        return long_string(reader, offset, limit);
    reader->copied += (size_t)(end - part.data) + 1;
    return arena_copy(&reader->object->arena, (const char *)part.data, (size_t)(end - part.data));
}

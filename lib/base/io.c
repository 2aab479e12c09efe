#include "base/io.h"

#include <errno.h>

enum {
    LARGEST_TEXT = 256 << 20
};

static bool read_to_end(struct arena *arena, FILE *stream, const char *path, const char **text,
                        struct eltool_error *error)
{
    LIST(char) bytes = {0};
    while (!feof(stream)) {
        if (bytes.count >= LARGEST_TEXT)
            return fail(error, ELTOOL_LIMIT, path, "is longer than %d MiB", LARGEST_TEXT >> 20);
        if (!list_reserve(arena, &bytes, 2 * bytes.capacity + BUFSIZ))
            return fail_memory(error, path);
        /* The last byte is left as the NUL that ends the text. */
        bytes.count +=
            fread(bytes.items + bytes.count, 1, bytes.capacity - bytes.count - 1, stream);
        if (ferror(stream))
            return fail_system(error, path, errno);
        if (memchr(bytes.items, 0, bytes.count))
            return fail(error, ELTOOL_WRONG_KIND, path, "holds NUL bytes; it must be UTF-8 text");
    }
    *text = bytes.items;
    return true;
}

const char *read_stream(struct arena *arena, FILE *stream, const char *path,
                        struct eltool_error *error)
{
    const char *text = NULL;
    if (!stream) {
        set_system_error(error, path, errno);
        return NULL;
    }
    read_to_end(arena, stream, path, &text, error);
    fclose(stream);
    return text && starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

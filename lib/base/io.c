#include "base/io.h"

#include <errno.h>
#include <fcntl.h>

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LARGEST_TEXT = 256 << 20,
    READING = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY
};

static const char *special_kind(mode_t mode)
{
    if (S_ISDIR(mode))
        return "a folder";
    if (S_ISFIFO(mode))
        return "a pipe (FIFO)";
    return S_ISSOCK(mode) ? "a socket" : "a device";
}

int open_regular(const char *path, const struct stat *status, struct eltool_error *error)
{
    if (!S_ISREG(status->st_mode)) {
        set_error(error, ELTOOL_WRONG_KIND, path, ELTOOL_NO_OFFSET, "is %s, not a regular file",
                  special_kind(status->st_mode));
        return -1;
    }
    int descriptor = open(path, READING);
    if (descriptor < 0)
        set_system_error(error, path, errno);
    return descriptor;
}

int open_vouched(const char *path, int more_flags, struct stat *status)
{
    int descriptor = open(path, READING | more_flags);
    if (descriptor < 0 || (fstat(descriptor, status) == 0 && S_ISREG(status->st_mode)))
        return descriptor;
    close(descriptor);
    return -1;
}

bool ensure_open(struct found_file *file, struct eltool_error *error)
{
    if (file->descriptor < 0)
        file->descriptor = open_regular(file->path, &file->status, error);
    return file->descriptor >= 0;
}

void ensure_closed(struct found_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

bool map_descriptor(int descriptor, uint64_t size, const char *path, struct span *image,
                    struct eltool_error *error)
{
    *image = (struct span){0};
    if (size > SIZE_MAX / 2)
        return fail_system(error, path, EFBIG);
    void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    if (bytes == MAP_FAILED)
        return fail_system(error, path, errno);
    *image = (struct span){bytes, size};
    return true;
}

bool map_file(const char *path, const struct stat *status, struct span *image,
              struct eltool_error *error)
{
    int descriptor = open_regular(path, status, error);
    if (descriptor < 0)
        return false;
    bool mapped = map_descriptor(descriptor, (uint64_t)status->st_size, path, image, error);
    close(descriptor);
    return mapped;
}

void unmap_file(struct span image)
{
    if (image.size)
        munmap((void *)image.data, image.size);
}

static bool read_stream(struct arena *arena, FILE *stream, const char *path, const char **text,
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

const char *read_text(struct arena *arena, const char *path, struct eltool_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *text = NULL;
    FILE *stream = fopen(path, "re");
    if (!stream) {
        set_system_error(error, path, errno);
        return NULL;
    }
    read_stream(arena, stream, path, &text, error);
    fclose(stream);
    return text && starts_with(text, byte_order_mark) ? text + strlen(byte_order_mark) : text;
}

#include "base/error.h"

#include <bsd/string.h>
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

void set_error(struct eltool_error *error, enum eltool_status status, const char *path,
               uint64_t offset, const char *format, ...)
{
    /* Through a copy, because the new message may quote the old message. */
    char message[sizeof error->message];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    if (path != error->path)
        strlcpy(error->path, path ? path : "", sizeof error->path);
    strlcpy(error->message, message, sizeof error->message);
    error->status = status;
    error->system_error = 0;
    error->offset = offset;
}

void add_advice(struct eltool_error *error, const char *advice)
{
    if (!*advice)
        return;
    strlcat(error->message, "; ", sizeof error->message);
    strlcat(error->message, advice, sizeof error->message);
}

void copy_error(struct eltool_error *to, const struct eltool_error *from)
{
    memcpy(to, from, offsetof(struct eltool_error, path) + strlen(from->path) + 1);
    memcpy(to->message, from->message, strlen(from->message) + 1);
}

void set_system_error(struct eltool_error *error, const char *path, int number)
{
    set_error(error, number == ENOMEM ? ELTOOL_NO_MEMORY : ELTOOL_SYSTEM, path, ELTOOL_NO_OFFSET,
              "%s", strerror(number));
    error->system_error = number;
}

struct kept_error keep_error(struct arena *arena, const struct eltool_error *error)
{
    return (struct kept_error){error->status, error->offset, arena_text(arena, error->message)};
}

bool read_options(void *known, size_t known_size, const void *given, struct eltool_error *error)
{
    memset(known, 0, known_size);
    if (!given)
        return true;
    size_t size = *(const size_t *)given;
    if (size < sizeof size)
        return fail(error, ELTOOL_INVALID, NULL, "set the size field of the options");
    for (size_t i = known_size; i < size; i++)
        if (((const char *)given)[i])
            return fail(error, ELTOOL_INVALID, NULL, "an option needs a newer libeltool");
    memcpy(known, given, MIN(size, known_size));
    return true;
}

/* Filling in a struct eltool_error. Each macro is false, to be returned. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/text.h"
#include "eltool.h"

__attribute__((format(printf, 5, 6), cold)) void set_error(struct eltool_error *error,
                                                           enum eltool_status status,
                                                           const char *path, uint64_t offset,
                                                           const char *format, ...);
void set_system_error(struct eltool_error *error, const char *path, int number);
/* What to do about an error, while that is still apart from its message. */
struct advice {
    char text[512];
};

/* Appends the advice to the message, unless the advice is empty. */
void add_advice(struct eltool_error *error, const char *advice);
/* Of only the bytes in use: a walk fails for each file that is not ELF. */
void copy_error(struct eltool_error *to, const struct eltool_error *from);

#define fail_at(error, status, path, offset, ...) \
    (set_error(error, status, path, offset, __VA_ARGS__), false)
#define fail(error, status, path, ...) fail_at(error, status, path, ELTOOL_NO_OFFSET, __VA_ARGS__)
#define fail_system(error, path, number) (set_system_error(error, path, number), false)
#define fail_memory(error, path) fail(error, ELTOOL_NO_MEMORY, path, "out of memory")

static inline bool arena_held(const struct arena *arena, const char *path,
                              struct eltool_error *error)
{
    return !arena->exhausted || fail_memory(error, path);
}

/* For an error that is otherwise passed over: a lack of memory must not change an answer. */
static inline void keep_lack_of_memory(struct arena *arena, const struct eltool_error *error)
{
    arena->exhausted |= error->status == ELTOOL_NO_MEMORY;
}

/* An error that is kept, to be reported by each question that it stands in the way of. */
struct kept_error {
    enum eltool_status status;
    uint64_t offset;
    const char *message;
};

struct kept_error keep_error(struct arena *arena, const struct eltool_error *error);

static inline bool no_kept_error(const struct kept_error *kept, const char *path,
                                 struct eltool_error *error)
{
    return !kept->status || fail_at(error, kept->status, path, kept->offset, "%s", kept->message);
}

/* Copies options that start with their size, from a caller built against any release. */
bool read_options(void *known, size_t known_size, const void *given, struct eltool_error *error);

#endif

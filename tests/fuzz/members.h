/* What the targets for packages and images share. */
#ifndef MEMBERS_H
#define MEMBERS_H

#include <string.h>

#include "eltool.h"
#include "fuzz.h"

struct visit {
    struct eltool_target *target;
    const char *package;
};

static inline void touch_entry(const struct eltool_entry *entry, void *data)
{
    (void)data;
    touch(entry->value);
}

static inline void open_member(const struct eltool_path *member, void *data)
{
    const struct visit *visit = data;
    struct eltool_error error;
    if (strncmp(member->path, visit->package, strlen(visit->package)) != 0 ||
        strstr(member->path, "/../"))
        abort();
    struct eltool_file *file = eltool_file_open(visit->target, member->path, &error);
    if (file)
        eltool_file_entries(file, touch_entry, NULL, &error);
    eltool_file_close(file);
}

static inline void open_members(struct eltool_target *target, const char *package)
{
    struct eltool_error error;
    eltool_target_walk(target, package, open_member, &(struct visit){target, package}, &error);
}

#endif

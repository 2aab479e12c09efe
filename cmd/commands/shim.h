/* What a shim is made from. */
#ifndef COMMANDS_SHIM_H
#define COMMANDS_SHIM_H

#include "commands/commands.h"

struct forwarded {
    char *name, *version;
    bool is_default; /* the one that a new program would get */
    bool hooked;
};

struct shim {
    char *path, *soname;
    const char *source_name, *built_name;
    struct forwarded *functions;
    size_t count;
    struct strings versions;
    bool traces, has_hooks;
};

/* shim_source.c */
void put_shim(struct buffer *out, const struct shim *shim);
bool is_shims_own_name(const char *name);
/* The function without a version, or with the default one. */
struct forwarded *find_forwarded(const struct shim *shim, const char *name);

#endif

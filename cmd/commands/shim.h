/* What a shim is made from. */
#ifndef COMMANDS_SHIM_H
#define COMMANDS_SHIM_H

#include "commands/commands.h"

struct forwarded {
    char *name, *version;
    bool is_default; /* the version that a new program would get */
    bool hooked;
    bool watched; /* the function's calls are traced or counted */
};

struct shim {
    char *path, *soname;
    const char *source_name, *built_name;
    const char *link_name; /* by which the user named the library, if that is not the SONAME */
    struct forwarded *functions;
    size_t count;
    struct strings versions;
    struct strings needs; /* the real library's path, or else what that library needs */
    bool needs_path, has_data;
    bool traces, counts, has_hooks;
};

/* shim_source.c */
void put_shim(struct buffer *out, const struct shim *shim);
bool is_shims_own_name(const char *name);
/* The function without a version, or with the default version. */
struct forwarded *find_forwarded(const struct shim *shim, const char *name);

/*
 * A plain name means the same in C strings, in the assembler, in a version script and in the shell.
 * It has letters, digits, underscores and `others`.
 */
bool is_plain_name(const char *name, const char *others);
/* The word is safe in a C comment too. */
void put_shell_word(struct buffer *out, const char *word);

/* shim_advice.c. Two lines: write a shim, then build it and run the program, unless that is NULL.
 */
void put_shim_commands(struct buffer *out, const char *library, struct strings functions,
                       const char *program);

#endif

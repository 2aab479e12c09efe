/*
 * Which strong definitions in a process may have one name.
 *
 * Comparing each pair of libraries in each process would be cubic in a tree. So a target notes the
 * hashes of each shipped library once, and with that which of its symbols any other has too. A
 * process then looks at only those.
 */
#ifndef CHECK_RULES_CLASHES_H
#define CHECK_RULES_CLASHES_H

#include "check/rules/rules.h"
#include "elf/linkage.h"

struct clash {
    uint64_t name; /* a number that stands for it; first, for sorting */
    struct definition definition;
};

typedef LIST(struct clash) clash_list;

/* Of the shipped modules, sorted by name: every pair with one name, and maybe more. */
clash_list find_clashes(struct check *check);

/* A global default definition that others are meant to use, and not to replace. */
bool can_clash(const struct symbols *symbols, uint32_t index);

#endif

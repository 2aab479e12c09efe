/* ld.so.cache, in the old format, the new one, or both in one file. */
#ifndef SYSTEM_LDCACHE_H
#define SYSTEM_LDCACHE_H

#include "base/span.h"
#include "base/text.h"

struct ldcache {
    const unsigned char *entries; /* NULL if the loader would not use the file */
    size_t count, entry_size;
    struct span strings;
    struct span file_strings, hwcaps_names;
    bool swapped;
};

/* Which of the entries for a name this process can use. */
struct ldcache_wish {
    const uint32_t *flags; /* two values, the better first; 0 for none */
    text_list hwcaps;      /* the glibc-hwcaps folders, the best first */
    unsigned isa_level;    /* 0 is the baseline */
    uint64_t legacy_bits;
};

void ldcache_open(struct ldcache *cache, struct span file, bool swapped);
/* Without capabilities, only the flags of a wish matter. */
bool ldcache_has_capabilities(const struct ldcache *cache);
const char *ldcache_find(const struct ldcache *cache, const char *name,
                         const struct ldcache_wish *wish);

struct ldcache_entry {
    const char *name, *path;
    uint32_t flags;
};

typedef LIST(struct ldcache_entry) ldcache_entry_list;

/* A file in the new format, which every glibc reads. The entries get sorted. */
struct span ldcache_make(struct arena *arena, ldcache_entry_list entries, bool swapped);

#endif

/* One dynamic loader of the target: its rules, and what was compiled into it. */
#ifndef LOADER_LOADER_H
#define LOADER_LOADER_H

#include "loader/ldcache.h"
#include "loader/target.h"

enum {
    SEARCHES_BEFORE_LISTING = 64
};

/* One element of a search list. */
struct folder {
    const char *path; /* ends with a slash, or is empty for the working directory */
    bool examined;
    text_list places; /* its subfolders that the loader tries and then itself, if they exist */
    uint64_t searches;
    const struct listing *listing;
};

typedef LIST(struct folder *) folder_list;

struct loader {
    struct eltool_target *target;
    const struct rules *rules;
    const struct machine *machine;
    bool swapped;
    const char *name;      /* as PT_INTERP gives it */
    struct candidate file; /* may be absent */

    unsigned release; /* 36 for glibc 2.36; 10203 for musl 1.2.3 */
    folder_list defaults;
    text_list preloads;
    struct map folders;
    struct loader *namesake; /* of the same name, for another machine */

    /* glibc only */
    const char *lib_token, *cache_name;
    bool has_own_cache; /* this machine's, which only its administrator writes */
    struct ldcache cache;
    bool knows_configured;
    text_list configured;

    /* From with_processor. */
    const struct cpu_level *level;
    const char *platform;
    struct ldcache_wish wish; /* glibc only; its flags are there from the start */
    text_list legacy_names;   /* glibc only; subfolders, which nest in this order */
};

/* loader.c. The loader that would run a program, or that a library was built for. */
struct loader *loader_for(struct eltool_target *target, const struct object *object,
                          struct eltool_error *error);
/* Few answers depend on the processor, and asking it is slow in a virtual machine. */
struct loader *with_processor(struct loader *loader);
/* The loader's file, mapped, or NULL if it is absent or for another machine. */
struct object *loader_object(const struct loader *loader);
/* Searches what is constant in the loader's file. */
const char *loader_find(const struct loader *loader, const char *bytes, size_t size,
                        struct span *rest);

/* folders.c. `path` is this machine's. */
void add_folder(struct loader *loader, struct arena *arena, folder_list *list, const char *path);
/* The same for the target's own names, in a list that lives as long as the loader. */
void add_default_folders(struct loader *loader, const char *names, const char *separators);
text_list folder_places(struct loader *loader, struct folder *folder);
/* A folder that is searched often is listed once, which then answers most searches. */
bool folder_lacks(struct loader *loader, struct folder *folder, const char *name);

/* ldconf.c. The folders that ldconfig would put in the cache, by this machine's names. */
text_list configured_folders(struct loader *loader);

#endif

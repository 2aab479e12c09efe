/* One dynamic loader of the target: its traits, and what was compiled into it. */
#ifndef SYSTEM_LOADER_H
#define SYSTEM_LOADER_H

#include "system/ldcache.h"
#include "system/probe.h"
#include "system/traits.h"

/* Only for choosing its rules. */
enum libc {
    LIBC_GLIBC,
    LIBC_MUSL
};

typedef LIST(struct folder *) folder_list;

/* The processor as one loader sees it. */
struct processor {
    const struct cpu_level *level;
    const char *platform;
    text_list hwcaps;       /* the glibc-hwcaps subfolders, the best first */
    text_list legacy_names; /* subfolders, which nest in this order */
};

struct loader {
    struct eltool_target *target;
    const struct machine *machine;
    bool swapped;
    const char *name;        /* as PT_INTERP gives it */
    struct candidate file;   /* may be absent */
    struct loader *namesake; /* of the same name, for another machine */

    bool is_stub; /* the file is a static program, as on NixOS */
    enum libc libc;
    struct traits traits;
    folder_list defaults;
    text_list preloads;
    const char *lib_token;
    const char *cache_name;                    /* NULL if the loader reads no cache */
    const char *preloads_name, *defaults_name; /* likewise, the files with those lists */
    struct ldcache cache;
    struct ldcache_wish wish;

    /* Filled in on demand. */
    struct map folders;
    struct processor processor;
    bool knows_configured;
    text_list configured;
    folder_list cached_folders;
};

/* The loader's file, mapped, or NULL if it is absent, a stub or for another machine. */
struct object *loader_object(const struct loader *loader);
/* Searches the constants in the loader's file. `rest`, if not NULL, gets the segment's bytes. */
const char *loader_find(const struct loader *loader, const char *bytes, size_t size,
                        struct span *rest);
/* The folder's libc.so.6, if that is for the loader's machine. */
const struct object *libc_in(const struct loader *loader, const char *folder);
/* Few answers depend on the processor, and CPUID is slow in a virtual machine. */
const struct processor *loader_processor(struct loader *loader);

/* The SONAME may be NULL. */
bool is_of_libc_family(const struct traits *traits, const char *soname);
bool comes_with_libc(const struct traits *traits, const char *soname);
/* The same, or the loader itself, at its usual path or by its name. */
bool is_part_of_libc(const struct loader *loader, const char *name);

#define LIBC_SONAMES                                                                         \
    "libc.so.6 libm.so.6 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1 libresolv.so.2 " \
    "ld-linux* ld64.so.* libc.musl-*"

/* glibc.c */
bool is_glibc_loader(const struct loader *loader);
/* Fills in the loader's traits and settings. An absent loader gets the usual values. */
void read_glibc_loader(struct loader *loader);

/* musl.c */
bool is_musl_loader(const struct loader *loader);
/* Fills in the loader's traits and settings. An absent loader gets the usual values. */
void read_musl_loader(struct loader *loader);

/* choose.c. The loader that would run a program, or that a library was built for. */
struct loader *loader_for(struct eltool_target *target, const struct object *object,
                          struct eltool_error *error);

#endif

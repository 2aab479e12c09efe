/*
 * The names that libraries are asked for by. Thousands of processes ask for the same few, so a
 * loader keeps each once, with its hash and with what searching for it has shown.
 */
#ifndef LOADER_NAMES_H
#define LOADER_NAMES_H

#include "loader/loader.h"

struct library_name {
    struct map_key key;
    bool plain; /* without a slash or a token, so that it means the same to every requester */
    bool vdso;  /* the kernel provides it */
    const char *cached_path;     /* what ld.so.cache has said */
    struct candidate cached_file; /* what is there, once a starting program has taken it */
};

/* A library that has been seen to define all the versions that a file needs from its name. */
struct version_source {
    const struct library_name *name;
    struct file_id id;
};

/* The names in one file, as one loader knows them. */
struct binary_names {
    const struct loader *loader;
    struct binary_names *next; /* for another loader */
    const struct library_name *soname;
    bool versions_met;
    LIST(struct version_source) version_sources;
    struct library_name *needs[]; /* one for each of dynamic.needs */
};

static inline const char *name_text(const struct library_name *name)
{
    return name->key.bytes;
}

/* Both give NULL if memory has run out, which the target's arena remembers. */
struct library_name *library_name(struct loader *loader, const char *text);
struct binary_names *binary_names(struct loader *loader, struct binary *binary);

#endif

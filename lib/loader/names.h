/*
 * The names that libraries are asked for by. Thousands of processes ask for the same few, so a
 * loader keeps each once, with what searching for it has shown.
 */
#ifndef LOADER_NAMES_H
#define LOADER_NAMES_H

#include "loader/loader.h"

enum name_kind {
    NAME_REQUESTED,
    NAME_SONAME,
    NAME_KINDS
};

struct library_name {
    const char *text;
    bool plain; /* without a slash or a token, so that it means the same to every requester */
    bool vdso;  /* the kernel provides it */
    const char *cached_path;      /* what ld.so.cache has said */
    struct candidate cached_file; /* what is there, once a starting program has taken it */

    uint64_t process; /* the number of the one that `modules` are of (naming.c) */
    struct module *modules[NAME_KINDS];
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
    struct library_name *soname;
    bool versions_met;
    LIST(struct version_source) version_sources;
    size_t need_count;
    struct named_need {
        struct library_name *name;
        enum eltool_need_kind kind;
    } needs[];
};

/* Both give NULL if memory has run out, which the target's arena remembers. */
struct library_name *library_name(struct loader *loader, const char *text);
struct binary_names *binary_names(struct loader *loader, struct binary *binary);

#endif

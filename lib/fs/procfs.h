/*
 * What the kernel shows of a running process. The process is only read, and goes on meanwhile: any
 * read may fail, and no two reads need agree.
 */
#ifndef FS_PROCFS_H
#define FS_PROCFS_H

#include "base/error.h"
#include "base/span.h"

struct mapping {
    uint64_t start, end, offset, inode;
    const char *path; /* as the kernel shows it, less " (deleted)"; or [vdso] and its kin, or "" */
    bool is_deleted, is_readable, is_executable;
};

struct procfs {
    int pid;
    const char *folder;
    const char
        *view;  /* the folder of the process in whose root its paths lie: its own, as a rule */
    int memory; /* a descriptor, or -1 */
    LIST(struct mapping) mappings; /* by address */
};

/* Must be closed even if it fails. */
bool open_procfs(struct procfs *procfs, struct arena *arena, int pid, struct eltool_error *error);
/* Anew, in place of the earlier list. */
bool read_mappings(struct procfs *procfs, struct arena *arena, struct eltool_error *error);
void close_procfs(const struct procfs *procfs);

/* The whole of a file in the process's folder. A NUL follows the bytes. */
bool read_entry(const struct procfs *procfs, struct arena *arena, const char *name,
                struct span *bytes, struct eltool_error *error);
bool read_memory(const struct procfs *procfs, uint64_t address, void *bytes, size_t size,
                 struct eltool_error *error);
/* Empty if the string cannot be read, or is longer than a path. */
const char *read_string(const struct procfs *procfs, struct arena *arena, uint64_t address);
const struct mapping *mapping_at(const struct procfs *procfs, uint64_t address);
/* Whether both have the same bytes of one file at each address, or no file. Each may be NULL. */
bool maps_same_file(const struct mapping *a, const struct mapping *b);
/* NULL if the process has ended. */
const char *folder_of_parent(const struct procfs *procfs, struct arena *arena);
/* Says why the process can be read no further, given an errno value. It is false. */
bool fail_to_read(const struct procfs *procfs, int failure, struct eltool_error *error);

/* The text of a link such as /proc/PID/exe, less " (deleted)"; or NULL. */
const char *shown_by_link(struct arena *arena, const char *folder, const char *name);
/* This machine's path for one that the kernel shows in /proc/PID, which may be a container's. */
const char *path_from_here(struct arena *arena, const char *folder, const char *shown);

#endif

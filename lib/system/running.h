/* A running process as it was when its target was opened: its setting, and its loader's list. */
#ifndef SYSTEM_RUNNING_H
#define SYSTEM_RUNNING_H

#include "fs/procfs.h"
#include "path/root.h"
#include "system/binary.h"

/* An entry of the loader's list. */
struct mapped_object {
    const char *name;              /* by which the loader opened the file; empty for the program */
    const char *path;              /* this machine's for that name, whatever is there now */
    const struct mapping *mapping; /* any of those of the file */
    uint64_t bias;
    unsigned namespace; /* 0 but for dlmopen and LD_AUDIT */

    enum eltool_object_state state;
    struct binary binary; /* as it is mapped */
    bool is_from_memory;  /* so its data is relocated, and it has no sections */
};

struct running {
    struct procfs procfs;
    const char *root; /* NULL if that is this machine's */
    const char *working_folder;
    const char *library_path, *preload;
    bool hides_library_path; /* its environment is overwritten, or the loader got options */
    bool is_secure;

    LIST(struct mapped_object) objects; /* the program first */
    struct mapped_object *interpreter;  /* NULL for a static program */
    const char *restart; /* the program that would be started again; or NULL if that is gone */
    const char *program; /* the same, or else a path of the program that is mapped */
};

/* running.c. The first step needs no root, and tells which. Each may leave something to close. */
bool open_running(struct running *running, struct arena *arena, int pid,
                  struct eltool_error *error);
bool read_running(struct running *running, struct arena *arena, const struct root *root,
                  struct eltool_error *error);
void close_running(const struct running *running);

/* mapped_file.c. Fills in the state and the binary. */
bool read_mapped_file(const struct procfs *procfs, struct arena *arena, const struct root *root,
                      struct mapped_object *object, struct eltool_error *error);

#endif

/* A running process as it was when its target was opened: its setting, and its loader's list. */
#ifndef SYSTEM_RUNNING_H
#define SYSTEM_RUNNING_H

#include "fs/procfs.h"
#include "path/root.h"
#include "system/binary.h"

/* An entry of the loader's list. */
struct mapped_object {
    const char *name;              /* by which the loader opened the file */
    const char *path;              /* this machine's for that name, whatever is there now */
    const struct mapping *mapping; /* any of those of the file */
    uint64_t dynamic; /* the address of its dynamic table, which gives the bias; or 0 */
    uint64_t bias;
    unsigned namespace; /* 0 but for dlmopen and LD_AUDIT */

    enum eltool_object_state state;
    struct binary binary; /* as it is mapped */
    bool is_from_memory;  /* so its data is relocated, and it has no sections */
};

typedef LIST(struct mapped_object) mapped_list;

struct running {
    struct procfs procfs;
    const char *root; /* NULL if that is this machine's */
    const char *working_folder;
    const char *library_path, *preload;
    bool hides_library_path; /* its environment is overwritten, or the loader got options */
    bool is_secure;

    struct arena list_arena;
    mapped_list objects;               /* the program first */
    struct mapped_object *interpreter; /* NULL for a static program */
    const char *program; /* that a restart would run; or if that is gone, the one that is mapped */
};

/* running.c. The first step needs no root, and tells which. Each may leave something to close. */
bool open_running(struct running *running, struct arena *arena, int pid,
                  struct eltool_error *error);
bool read_running(struct running *running, struct arena *arena, const struct root *root,
                  struct eltool_error *error);
void close_running(struct running *running);

/* loader_list.c. The program tells the size of a word, and `debug` is the address of r_debug. */
bool read_loader_list(struct running *running, const struct object *program, uint64_t debug,
                      struct eltool_error *error);
bool read_words(const struct procfs *procfs, const struct object *program, uint64_t address,
                uint64_t *words, size_t count);

/* mapped_file.c. Fills in the state, the binary and the bias. */
bool read_mapped_file(const struct procfs *procfs, struct arena *arena, const struct root *root,
                      struct mapped_object *object, struct eltool_error *error);

#endif

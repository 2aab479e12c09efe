/* Building the process that a file would run in. */
#ifndef PROCESS_BUILD_H
#define PROCESS_BUILD_H

#include "process/process.h"

/* As eltool_process_open, but gives a failed process too. NULL if memory has run out. */
struct eltool_process *build_process(struct eltool_target *target, const char *path);
/* The same with another host than the target's own. */
struct eltool_process *build_hosted(struct eltool_target *target, const struct hosting *hosting,
                                    const char *path);

/* The two steps of that. The first only reads the file. */
struct eltool_process *new_process(struct eltool_target *target, const char *path);
void start_process(struct eltool_process *process, const struct hosting *hosting, const char *path);

/* NULL if the file could not be read. */
static inline struct object *object_of_file(const struct eltool_process *process)
{
    const struct binary *file = process->file_operand.candidate.binary;
    return file ? file->object : NULL;
}

/* What the user has asked for. */
static inline struct hosting hosting_of_target(const struct eltool_target *target)
{
    return (struct hosting){target->host, .calls = target->dlopen_calls};
}

/*
 * Closes a process, or NULL, whose failure is no more than a sign that a guess was wrong. A lack of
 * memory is no such sign, so the asker's arena remembers it.
 */
void close_trial(struct eltool_process *process, struct arena *asker);

#endif

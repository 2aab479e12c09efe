/* The process of a scenario, at the source or in the bundle, and what it asks the loader for. */
#ifndef BUNDLE_SCENARIO_H
#define BUNDLE_SCENARIO_H

#include "bundle/bundle.h"

/* Gives a process that may have failed, or NULL. The target is the source, or else the bundle. */
struct eltool_process *replay(struct bundle *bundle, struct eltool_target *target,
                              const struct scenario *scenario);
/* Adds a call. Gives the module that the call opens, or NULL. */
struct module *replay_call(struct bundle *bundle, struct eltool_process *process,
                           const struct call *call);
/* Lets the scenarios of plugins start from a program's scenario. */
void note_start(struct scenario *scenario, const struct eltool_process *process);
/* Closes the process, and hands its failure on to the bundle. */
void end_replay(struct bundle *bundle, struct eltool_process *process);

/* The source's file that a module is, or is a copy of. */
struct file_id original_id(const struct bundle *bundle, const struct eltool_process *process,
                           const struct module *module);

/* A name that the loader was asked for, and how it found the library. */
struct request {
    struct module *user; /* whose search paths are used */
    struct module *library;
    const char *name, *opened_as;
    enum eltool_found_by found_by;
    const struct module *path_owner; /* for RPATH and RUNPATH */
    const char *reason;
    bool is_repeat; /* the library was loaded under that name, so there was no search */
};

typedef LIST(struct request) request_list;

/* Replays a scenario at the source, and lists those of all but the host's modules. */
struct eltool_process *replay_requests(struct bundle *bundle, const struct scenario *scenario,
                                       request_list *requests);

#endif

/* Built instead of the rest of this folder, for every system but x86-64 with glibc. */
#include "base/error.h"
#include "eltool_exec.h"

/* Without a plan, a copy or a hook, most of these cannot be called at all. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static void *unsupported(struct eltool_error *error)
{
    (void)fail(
        error, ELTOOL_UNSUPPORTED, NULL,
        "private copies and hooks need x86-64 with glibc, and this build is for another system");
    return NULL;
}

struct eltool_plan *eltool_plan_open(const char *path, const struct eltool_plan_options *options,
                                     struct eltool_error *error)
{
    return unsupported(error);
}

void eltool_plan_close(struct eltool_plan *plan)
{
}

bool eltool_trial_run(struct eltool_plan *plan, const struct eltool_trial_options *options,
                      eltool_trial_visitor *visit, void *data, struct eltool_error *error)
{
    return unsupported(error);
}

struct eltool_copy *eltool_copy_load(struct eltool_plan *plan,
                                     const struct eltool_copy_options *options,
                                     struct eltool_error *error)
{
    return unsupported(error);
}

void eltool_copy_unload(struct eltool_copy *copy)
{
}

uintptr_t eltool_copy_bias(const struct eltool_copy *copy)
{
    return 0;
}

bool eltool_copy_symbol(struct eltool_copy *copy, const char *name, unsigned flags, void **address,
                        struct eltool_error *error)
{
    return unsupported(error);
}

const struct eltool_hook *eltool_hook_install(const void *address, const char *name,
                                              void *replacement, void **original, unsigned flags,
                                              struct eltool_error *error)
{
    return unsupported(error);
}

const struct eltool_hook *eltool_hook_install_at(const void *function, void *replacement,
                                                 void **original, unsigned flags,
                                                 struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_hook_remove(const struct eltool_hook *hook, struct eltool_error *error)
{
    return !hook || unsupported(error);
}

/* NOLINTEND(misc-unused-parameters) */

/* Built instead of the rest of this folder, for every system but x86-64 with glibc. */
#include "base/error.h"
#include "eltool_exec.h"

/* Without a plan, a copy or a hook, most of these functions cannot be called at all. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static void *unsupported(struct eltool_error *error)
{
    (void)fail(
        error, ELTOOL_UNSUPPORTED, NULL,
        "copies, hooks and executors need x86-64 with glibc, and this build is for another system");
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

const struct eltool_executor *eltool_executor_open(const struct eltool_executor_options *options,
                                                   struct eltool_error *error)
{
    return unsupported(error);
}

void eltool_executor_close(const struct eltool_executor *executor)
{
}

bool eltool_executor_reserve(const struct eltool_executor *executor, size_t size, uint64_t *address,
                             struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_write(const struct eltool_executor *executor, uint64_t address,
                           const void *bytes, size_t size, struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_read(const struct eltool_executor *executor, uint64_t address, void *bytes,
                          size_t size, struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_protect(const struct eltool_executor *executor, uint64_t address, size_t size,
                             int protection, struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_release(const struct eltool_executor *executor, uint64_t address, size_t size,
                             struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_load(const struct eltool_executor *executor, const char *path, unsigned flags,
                          uint64_t *library, struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_lookup(const struct eltool_executor *executor, uint64_t library,
                            struct eltool_executor_symbol *symbols, size_t count,
                            struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_run_main(const struct eltool_executor *executor, uint64_t function,
                              const char *const *arguments, int *result, struct eltool_error *error)
{
    return unsupported(error);
}

bool eltool_executor_call(const struct eltool_executor *executor, uint64_t function,
                          const void *argument, size_t argument_size, void *result,
                          size_t *result_size, struct eltool_error *error)
{
    return unsupported(error);
}

/* NOLINTEND(misc-unused-parameters) */

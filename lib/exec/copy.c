/* The life of a copy: the plan's steps, taken in their order. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "exec/exec.h"

int __cxa_atexit(void (*function)(void *), void *argument, void *owner);
void __cxa_finalize(void *owner);

/* glibc gives every constructor these, and the runtimes of Go and Rust count on them. */
static int argument_count;
static char **arguments;

__attribute__((constructor)) static void keep_arguments(int count, char **given)
{
    argument_count = count;
    arguments = given;
}

static bool reserve(struct eltool_copy *copy, const struct eltool_step *step)
{
    size_t slack = step->alignment - (size_t)getpagesize();
    char *room = mmap(NULL, step->size + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return false;
    copy->bias = round_up((uintptr_t)room - step->address, step->alignment);
    copy->start = (char *)(copy->bias + step->address);
    copy->size = step->size;
    size_t before = (size_t)(copy->start - room);
    if (before)
        munmap(room, before);
    if (slack > before)
        munmap(copy->start + copy->size, slack - before);
    return true;
}

static bool map(const struct eltool_copy *copy, const struct eltool_step *step)
{
    return mmap((void *)(copy->bias + step->address), step->size, step->protection,
                MAP_PRIVATE | MAP_FIXED, copy->plan->descriptor,
                (off_t)step->file_offset) != MAP_FAILED;
}

/* The whole pages are those of the reservation, which are zero already. */
static bool zero_fill(const struct eltool_copy *copy, const struct eltool_step *step)
{
    uint64_t start = copy->bias + step->address, page = round_up(start, (uint64_t)getpagesize());
    memset((void *)start, 0, MIN(step->size, page - start));
    return start + step->size <= page ||
           mprotect((void *)page, start + step->size - page, step->protection) == 0;
}

static bool relocate(struct eltool_copy *copy, const struct eltool_copy_options *options,
                     struct eltool_error *error)
{
    struct place *places =
        calloc(PLACE_OF_FIRST_IMPORT + copy->plan->imports.count, sizeof *places);
    bool done = places
                    ? find_places(copy, options, places, error) && apply_fixups(copy, places, error)
                    : fail_memory(error, copy->plan->path);
    free(places);
    return done;
}

static bool take_step(struct eltool_copy *copy, const struct eltool_step *step,
                      const struct eltool_copy_options *options, struct eltool_error *error)
{
    bool done = true;
    switch (step->kind) {
    case ELTOOL_STEP_TLS:
        return add_tls_module(copy, step, error);
    case ELTOOL_STEP_RELOCATE:
        return relocate(copy, options, error);
    case ELTOOL_STEP_RESERVE:
        done = reserve(copy, step);
        break;
    case ELTOOL_STEP_MAP:
        done = map(copy, step);
        break;
    case ELTOOL_STEP_ZERO_FILL:
        done = zero_fill(copy, step);
        break;
    case ELTOOL_STEP_PROTECT:
        done = mprotect((void *)(copy->bias + step->address), step->size, step->protection) == 0;
        break;
    default:
        break;
    }
    return done || fail_system(error, copy->plan->path, errno);
}

static void run_functions(const struct eltool_copy *copy, enum eltool_step_kind kind,
                          enum eltool_stage stage)
{
    list_each (step, copy->plan->steps) {
        uint64_t function = copy->bias + step->address;
        if (step->kind != kind)
            continue;
        if (!step->provider)
            function = load64((const unsigned char *)function, false);
        note_progress(copy, stage, copy->plan->process->file, function - copy->bias);
        if (kind == ELTOOL_STEP_CONSTRUCTOR)
            ((void (*)(int, char **, char **))function)(argument_count, arguments, environ);
        else
            ((void (*)(void))function)();
    }
}

static void run_destructors(void *data)
{
    struct eltool_copy *copy = data;
    /* If exit was called, the step that called it is the one to remember. */
    if (!copy->unloading)
        copy->progress = NULL;
    run_functions(copy, ELTOOL_STEP_DESTRUCTOR, ELTOOL_STAGE_DESTRUCTOR);
}

static bool build(struct eltool_copy *copy, const struct eltool_copy_options *options,
                  struct eltool_error *error)
{
    if (!list_reserve(&copy->arena, &copy->ahead, options->ahead_count))
        return fail_memory(error, copy->plan->path);
    for (size_t i = 0; i < options->ahead_count; i++) {
        options->ahead[i]->users++;
        options->ahead[i]->holds++;
        list_add(&copy->arena, &copy->ahead, options->ahead[i]);
    }
    if (!open_dependencies(copy, error))
        return false;
    list_each (step, copy->plan->steps)
        if (!take_step(copy, step, options, error))
            return false;
    /* As a handler for exit, they run after all that was loaded later, and only once. */
    return list_copy(copy, error) &&
           (__cxa_atexit(run_destructors, copy, copy) == 0 || fail_memory(error, copy->plan->path));
}

static void take_apart(struct eltool_copy *copy)
{
    unlist_copy(copy);
    delete_keys_of(copy);
    remove_tls_module(copy);
    if (copy->start)
        munmap(copy->start, copy->size);
    close_dependencies(copy);
    list_each (ahead, copy->ahead)
        eltool_copy_unload(*ahead);
    eltool_plan_close(copy->plan);
    arena_release(&copy->arena);
}

struct eltool_copy *load_copy(struct eltool_plan *plan, const struct eltool_copy_options *given,
                              volatile struct progress *progress, struct eltool_error *error)
{
    struct eltool_copy_options options;
    if (!read_options(&options, sizeof options, given, error))
        return NULL;
    struct eltool_copy *copy = arena_bootstrap(sizeof *copy);
    if (!copy) {
        set_system_error(error, plan->path, ENOMEM);
        return NULL;
    }
    plan->holds++;
    copy->plan = plan;
    copy->users = copy->holds = plan->stays ? 2 : 1;
    copy->progress = progress;
    if (!build(copy, &options, error)) {
        copy->progress = NULL;
        take_apart(copy);
        return NULL;
    }
    run_functions(copy, ELTOOL_STEP_CONSTRUCTOR, ELTOOL_STAGE_CONSTRUCTOR);
    return copy;
}

struct eltool_copy *eltool_copy_load(struct eltool_plan *plan,
                                     const struct eltool_copy_options *options,
                                     struct eltool_error *error)
{
    return load_copy(plan, options, NULL, error);
}

void destruct_copy(struct eltool_copy *copy)
{
    copy->unloading = true;
    run_thread_destructors_of(copy);
    __cxa_finalize(copy);
    run_thread_destructors_of(copy);
}

void release_copy(struct eltool_copy *copy)
{
    if (--copy->holds)
        return;
    /* Held again, because a destructor may make a thread-local object, which holds and releases. */
    copy->holds = 1;
    destruct_copy(copy);
    if (!--copy->holds)
        take_apart(copy);
}

void eltool_copy_unload(struct eltool_copy *copy)
{
    if (!copy)
        return;
    if (!--copy->users)
        run_thread_destructors_of(copy);
    release_copy(copy);
}

uintptr_t eltool_copy_bias(const struct eltool_copy *copy)
{
    return copy->bias;
}

/* Constructors and destructors, and what keeps a set and a group loaded. */
#include <stdlib.h>
#include <unistd.h>

#include "exec/copy/copy.h"
#include "exec/copy/loader_lock.h"
#include "exec/copy/tls.h"

int __cxa_atexit(void (*function)(void *), void *argument, void *owner);
void __cxa_finalize(void *owner);

/* glibc gives every constructor argc and argv, and the runtimes of Go and Rust count on them. */
static int argument_count;
static char **arguments;

__attribute__((constructor)) static void keep_arguments(int count, char **given)
{
    argument_count = count;
    arguments = given;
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
        note_progress(copy->set, stage, copy->module, function - copy->bias);
        if (kind == ELTOOL_STEP_CONSTRUCTOR)
            ((void (*)(int, char **, char **))function)(argument_count, arguments, environ);
        else
            ((void (*)(void))function)();
    }
}

static void run_destructors(void *data)
{
    struct eltool_copy *copy = data;
    /* If exit was called, the progress must keep the step that called it. */
    if (!copy->set->is_destructed)
        copy->set->group->progress = NULL;
    run_functions(copy, ELTOOL_STEP_DESTRUCTOR, ELTOOL_STAGE_DESTRUCTOR);
}

/* As handlers for exit, the destructors run once, and copies that came later go first. */
void construct_set(struct set *set)
{
    list_each (copy, set->copies) {
        if (object_of((*copy)->plan)->dynamic.flags_1 & DF_1_NODELETE)
            make_nodelete(set);
        __cxa_atexit(run_destructors, *copy, *copy);
        run_functions(*copy, ELTOOL_STEP_CONSTRUCTOR, ELTOOL_STAGE_CONSTRUCTOR);
    }
}

static void destruct_set(struct set *set)
{
    set->is_destructed = true;
    for (size_t i = set->copies.count; i--;)
        __cxa_finalize(set->copies.items[i]);
}

void add_need_of_set(struct set *set, struct set *other)
{
    if (other == set || other->group != set->group)
        return;
    list_each (need, set->needs)
        if (*need == other)
            return;
    other->references++;
    list_add(&set->arena, &set->needs, other);
}

void make_nodelete(struct set *set)
{
    struct group *group = set->group;
    set->references++;
    if (!atomic_exchange(&group->is_nodelete, true)) {
        group->users++;
        group->holds++;
    }
}

static void leave_global_scope(struct set *set)
{
    copy_list *global = &set->group->global;
    size_t kept = 0;
    list_each (copy, *global)
        if ((*copy)->set != set)
            global->items[kept++] = *copy;
    global->count = kept;
}

void discard_set(struct set *set)
{
    struct group *group = set->group;
    leave_global_scope(set);
    list_each (copy, set->copies) {
        hide_from_debugger(*copy);
        unregister_copy(*copy);
        delete_keys_of(*copy);
        unmap_copy(*copy);
        free((*copy)->locations);
    }
    close_shared_libraries(set);
    TAILQ_REMOVE(&group->sets, set, link);
    list_each (need, set->needs)
        if (!group->is_ending)
            release_set(*need);
    for (size_t i = 0; set->parts && i < set->plan->process->info.object_count; i++)
        eltool_plan_close(set->parts[i].plan);
    eltool_plan_close(set->plan);
    arena_release(&set->arena);
}

/* A constructor that holds the loader's lock may be waiting for this thread, so avoid the lock. */
static bool drop_unless_last(atomic_size_t *count)
{
    size_t seen = *count;
    while (seen > 1)
        if (atomic_compare_exchange_weak(count, &seen, seen - 1))
            return true;
    return false;
}

/* The last reference outlasts the destructors, which may make a thread-local object. */
static void drop_reference(void *data)
{
    struct set *set = data;
    if (set->references == 1)
        destruct_set(set);
    if (!--set->references && !set->group->is_ending)
        discard_set(set);
}

void release_set(struct set *set)
{
    if (!drop_unless_last(&set->references))
        with_loader_lock(drop_reference, set);
}

static struct set *last_to_destruct(struct group *group)
{
    struct set *set = TAILQ_LAST(&group->sets, set_queue);
    while (set && set->is_destructed)
        set = TAILQ_PREV(set, set_queue, link);
    return set;
}

/* Sets that the copies have opened and not closed go first, as at exit. */
void destruct_group(struct group *group)
{
    group->is_ending = true;
    run_thread_destructors_of(group);
    for (struct set *set; (set = last_to_destruct(group));)
        destruct_set(set);
    run_thread_destructors_of(group);
}

void discard_group(struct group *group)
{
    group->is_ending = true;
    while (!TAILQ_EMPTY(&group->sets))
        discard_set(TAILQ_LAST(&group->sets, set_queue));
    list_each (ahead, group->ahead)
        eltool_copy_unload(*ahead);
    eltool_plan_close(group->plan);
    arena_release(&group->arena);
}

void release_copy(struct eltool_copy *copy)
{
    struct group *group = copy->set->group;
    release_set(copy->set);
    if (--group->holds)
        return;
    /* Held again, because a destructor may make a thread-local object, which holds and releases. */
    group->holds = 1;
    destruct_group(group);
    if (!--group->holds)
        discard_group(group);
}

void eltool_copy_unload(struct eltool_copy *copy)
{
    if (!copy)
        return;
    if (!--copy->set->group->users)
        run_thread_destructors_of(copy->set->group);
    release_copy(copy);
}

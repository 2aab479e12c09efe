/*
 * What runs in a copy when a thread ends: the destructors of thread_local objects and of keys.
 *
 * A thread_local object holds its copy until it is destroyed. The destructors are listed here, not
 * in libc, so that the thread that unloads a copy can run its own early.
 */
#include <limits.h>
#include <stdlib.h>

#include "exec/copy/copy.h"
#include "exec/copy/tls.h"

int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *owner);
extern char __dso_handle __attribute__((visibility("hidden")));

struct destructor {
    struct destructor *next;
    void (*destroy)(void *);
    void *object;
    struct eltool_copy *copy;
};

static _Thread_local struct destructor *newest, *spent;
static _Thread_local bool told_libc;

/* A destructor may add others, so each search starts afresh. */
void run_thread_destructors_of(const struct group *group)
{
    for (struct destructor **link = &newest; *link;) {
        struct destructor *due = *link;
        if (due->copy->set->group != group) {
            link = &due->next;
            continue;
        }
        *link = due->next;
        due->destroy(due->object);
        release_copy(due->copy);
        free(due);
        link = &newest;
    }
}

static void destroy_all(void)
{
    for (struct destructor *due; (due = newest);) {
        newest = due->next;
        due->destroy(due->object);
        due->next = spent;
        spent = due;
    }
}

void release_thread_holds(void)
{
    destroy_all();
    for (struct destructor *done; (done = spent); free(done)) {
        spent = done->next;
        release_copy(done->copy);
    }
}

/* The destructors of thread keys run later, and may be in the same copies. */
static void run_all(void *unused)
{
    (void)unused;
    destroy_all();
    if (!watch_for_thread_end())
        release_thread_holds();
    told_libc = false;
}

int add_thread_destructor(void (*destroy)(void *), void *object, void *owner)
{
    struct destructor *entry = malloc(sizeof *entry);
    struct eltool_copy *copy = entry ? hold_copy_at(owner) : NULL;
    if (!copy) {
        free(entry);
        return __cxa_thread_atexit_impl(destroy, object, owner);
    }
    *entry = (struct destructor){newest, destroy, object, copy};
    newest = entry;
    if (!told_libc)
        told_libc = __cxa_thread_atexit_impl(run_all, NULL, &__dso_handle) == 0;
    return 0;
}

/*
 * Many libraries never delete their keys, which would use the keys up, and leave destructors to be
 * called where nothing is mapped.
 */
static atomic_uintptr_t destructors[PTHREAD_KEYS_MAX];
static atomic_bool in_use;

int create_key(pthread_key_t *key, void (*destructor)(void *))
{
    int failure = pthread_key_create(key, destructor);
    if (!failure && *key < PTHREAD_KEYS_MAX) {
        destructors[*key] = (uintptr_t)destructor;
        in_use = true;
    }
    return failure;
}

int delete_key(pthread_key_t key)
{
    if (key < PTHREAD_KEYS_MAX)
        destructors[key] = 0;
    return pthread_key_delete(key);
}

void delete_keys_of(const struct eltool_copy *copy)
{
    for (pthread_key_t key = 0; in_use && key < PTHREAD_KEYS_MAX; key++)
        if (within(destructors[key], (uintptr_t)copy->start, copy->size))
            delete_key(key);
}

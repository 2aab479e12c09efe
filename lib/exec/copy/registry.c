/*
 * The system's loader does not know the copies, so unwinders are told: libgcc_s by registering, and
 * an unwinder that is linked into a copy through interposers of dl_iterate_phdr and
 * _dl_find_object.
 */
#include <unistd.h>

#include "base/lazy.h"
#include "exec/copy/copy.h"

static TAILQ_HEAD(, eltool_copy) copies = TAILQ_HEAD_INITIALIZER(copies);

static struct unwinder {
    void (*add)(void *records);
    void (*remove)(void *records);
} unwinder;

static void *unwind_records(const struct eltool_copy *copy)
{
    return copy->plan->unwind_records ? (void *)(copy->bias + copy->plan->unwind_records) : NULL;
}

bool register_copy(struct eltool_copy *copy, struct eltool_error *error)
{
    static const char *const names[] = {"__register_frame", "__deregister_frame", NULL};
    share_lock(LOCK_COPIES);
    struct unwinder found = unwinder;
    drop_lock(LOCK_COPIES);
    if (!found.add && !open_lazily(LIBGCC_SONAME, names, &found, error))
        return false;
    take_lock(LOCK_COPIES);
    if (!unwinder.add)
        unwinder = found;
    TAILQ_INSERT_TAIL(&copies, copy, link);
    copy->is_registered = true;
    drop_lock(LOCK_COPIES);
    if (unwind_records(copy))
        found.add(unwind_records(copy));
    return true;
}

void unregister_copy(struct eltool_copy *copy)
{
    if (!copy->is_registered)
        return;
    if (unwind_records(copy))
        unwinder.remove(unwind_records(copy));
    take_lock(LOCK_COPIES);
    while (copy->visitors > 0) {
        drop_lock(LOCK_COPIES);
        usleep(100);
        take_lock(LOCK_COPIES);
    }
    TAILQ_REMOVE(&copies, copy, link);
    drop_lock(LOCK_COPIES);
}

static struct eltool_copy *copy_at(const void *address)
{
    struct eltool_copy *copy = TAILQ_FIRST(&copies);
    while (copy && !within((uintptr_t)address, (uintptr_t)copy->start, copy->size))
        copy = TAILQ_NEXT(copy, link);
    return copy;
}

struct eltool_copy *hold_copy_at(const void *address)
{
    share_lock(LOCK_COPIES);
    struct eltool_copy *copy = copy_at(address);
    if (copy)
        hold_copy(copy);
    drop_lock(LOCK_COPIES);
    return copy;
}

struct eltool_copy *copy_holding(const void *address)
{
    share_lock(LOCK_COPIES);
    struct eltool_copy *copy = copy_at(address);
    drop_lock(LOCK_COPIES);
    return copy;
}

struct eltool_copy *copy_with_handle(const void *handle)
{
    share_lock(LOCK_COPIES);
    struct eltool_copy *copy = TAILQ_FIRST(&copies);
    while (copy && handle != &copy->link_map)
        copy = TAILQ_NEXT(copy, link);
    drop_lock(LOCK_COPIES);
    return copy;
}

/* In a child of fork, the thread that was visiting a copy may not exist. */
static void forget_visitors(void)
{
    for (struct eltool_copy *copy = TAILQ_FIRST(&copies); copy; copy = TAILQ_NEXT(copy, link))
        copy->visitors = 0;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, forget_visitors);
}

/*
 * The record ends before the loader's counters, which tells a caller to remember nothing of it. The
 * callback runs without the lock, since it may call dlopen.
 */
int dl_iterate_phdr_in_group(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    int result = dl_iterate_phdr(visit, data);
    share_lock(LOCK_COPIES);
    for (struct eltool_copy *copy = TAILQ_FIRST(&copies); copy && !result;
         copy = TAILQ_NEXT(copy, link)) {
        const struct object *object = object_of(copy->plan);
        struct dl_phdr_info loaded = {.dlpi_addr = copy->bias,
                                      .dlpi_name = copy->plan->full_path,
                                      .dlpi_phdr = object->segments.items,
                                      .dlpi_phnum = (Elf64_Half)object->segments.count};
        copy->visitors++;
        drop_lock(LOCK_COPIES);
        result = visit(&loaded, offsetof(struct dl_phdr_info, dlpi_adds), data);
        share_lock(LOCK_COPIES);
        copy->visitors--;
    }
    drop_lock(LOCK_COPIES);
    return result;
}

int dl_find_object_in_group(void *address, struct dl_find_object *found)
{
    if (_dl_find_object(address, found) == 0)
        return 0;
    share_lock(LOCK_COPIES);
    const struct eltool_copy *copy = copy_at(address);
    if (copy) {
        const Elf64_Phdr *index = object_segment(object_of(copy->plan), PT_GNU_EH_FRAME);
        *found = (struct dl_find_object){.dlfo_map_start = copy->start,
                                         .dlfo_map_end = copy->start + copy->size,
                                         .dlfo_eh_frame =
                                             index ? (void *)(copy->bias + index->p_vaddr) : NULL};
    }
    drop_lock(LOCK_COPIES);
    return copy ? 0 : -1;
}

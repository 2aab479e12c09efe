/*
 * Dynamic TLS. Each copy has a slot, and each thread a block for every slot that it has touched. A
 * thread reads its own table without the lock, and every change of a table takes the lock.
 */
#include "exec/copy/tls.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

void *__tls_get_addr(const struct tls_index *index);

struct slot {
    const struct eltool_step *step; /* NULL if the slot is free */
    const char *image;
};

static struct arena arena;
static LIST(struct slot) slots;
static TAILQ_HEAD(, thread_blocks) threads = TAILQ_HEAD_INITIALIZER(threads);
static pthread_key_t key;
static bool has_key;

static struct thread_blocks no_blocks;
_Thread_local struct thread_blocks *own_blocks = &no_blocks;

/* Other keys' destructors may still use the blocks, so this destructor waits a few rounds. */
static void end_thread(void *data)
{
    struct thread_blocks *thread = data;
    if (++thread->rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1 &&
        pthread_setspecific(key, thread) == 0)
        return;
    release_thread_holds();
    take_lock(LOCK_TLS);
    TAILQ_REMOVE(&threads, thread, link);
    drop_lock(LOCK_TLS);
    own_blocks = &no_blocks;
    while (thread->count)
        free(thread->blocks[--thread->count]);
    free(thread->blocks);
    free(thread);
}

static int make_key(void)
{
    int failure = has_key ? 0 : pthread_key_create(&key, end_thread);
    has_key = !failure;
    return failure;
}

static int claim_slot(struct eltool_copy *copy, const struct eltool_step *step)
{
    size_t slot = 0;
    int failure = make_key();
    if (failure)
        return failure;
    while (slot < slots.count && slots.items[slot].step)
        slot++;
    if (slot == slots.count)
        list_add(&arena, &slots, (struct slot){0});
    if (slot == slots.count)
        return ENOMEM;
    slots.items[slot] = (struct slot){step, (const char *)(copy->bias + step->address)};
    copy->tls_module = ~slot;
    return 0;
}

bool add_tls_module(struct eltool_copy *copy, const struct eltool_step *step,
                    struct eltool_error *error)
{
    take_lock(LOCK_TLS);
    int failure = claim_slot(copy, step);
    drop_lock(LOCK_TLS);
    return !failure || fail_system(error, copy->plan->path, failure);
}

void remove_tls_module(struct eltool_copy *copy)
{
    size_t slot = ~copy->tls_module;
    if ((int64_t)copy->tls_module >= 0)
        return;
    take_lock(LOCK_TLS);
    for (struct thread_blocks *thread = TAILQ_FIRST(&threads); thread;
         thread = TAILQ_NEXT(thread, link)) {
        if (slot < thread->count) {
            free(thread->blocks[slot]);
            thread->blocks[slot] = NULL;
        }
    }
    slots.items[slot].step = NULL;
    drop_lock(LOCK_TLS);
}

/* An access to a variable has no way to fail, so the system's loader gives up here too. */
static void *or_abort(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static struct thread_blocks *table_with_room(void)
{
    struct thread_blocks *thread = own_blocks;
    if (thread == &no_blocks) {
        thread = own_blocks = or_abort(calloc(1, sizeof *thread));
        TAILQ_INSERT_HEAD(&threads, thread, link);
        pthread_setspecific(key, thread);
    }
    if (thread->count < slots.capacity)
        thread->blocks = or_abort(reallocarray(thread->blocks, slots.capacity, sizeof(char *)));
    while (thread->count < slots.capacity)
        thread->blocks[thread->count++] = NULL;
    return thread;
}

bool watch_for_thread_end(void)
{
    take_lock(LOCK_TLS);
    bool is_watched = make_key() == 0 && table_with_room();
    drop_lock(LOCK_TLS);
    return is_watched;
}

static char *make_block(size_t slot)
{
    int number = errno;
    take_lock(LOCK_TLS);
    const struct eltool_step *step = slots.items[slot].step;
    size_t alignment = MAX(step->alignment, sizeof(void *));
    char *block = or_abort(aligned_alloc(alignment, round_up(step->size, alignment)));
    memcpy(block, slots.items[slot].image, step->file_size);
    memset(block + step->file_size, 0, step->size - step->file_size);
    table_with_room()->blocks[slot] = block;
    drop_lock(LOCK_TLS);
    errno = number;
    return block;
}

/* Old compilers make this call with the stack misaligned. Module 0 is an absent weak symbol's. */
__attribute__((force_align_arg_pointer)) void *tls_address(const struct tls_index *index)
{
    const struct thread_blocks *thread = own_blocks;
    size_t slot = ~index->module;
    if (slot < thread->count && thread->blocks[slot])
        return thread->blocks[slot] + index->offset;
    if ((int64_t)index->module < 0)
        return make_block(slot) + index->offset;
    return index->module ? __tls_get_addr(index) : (void *)index->offset;
}

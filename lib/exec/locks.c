/* Every lock that the whole layer shares, in one place, so that a child of fork finds them free. */
#include <pthread.h>

#include "exec/exec.h"

static pthread_rwlock_t locks[] = {[0 ... LOCK_COUNT - 1] = PTHREAD_RWLOCK_INITIALIZER};

void take_lock(enum lock lock)
{
    pthread_rwlock_wrlock(&locks[lock]);
}

void share_lock(enum lock lock)
{
    pthread_rwlock_rdlock(&locks[lock]);
}

void drop_lock(enum lock lock)
{
    pthread_rwlock_unlock(&locks[lock]);
}

static void take_all(void)
{
    for (enum lock lock = 0; lock < LOCK_COUNT; lock++)
        take_lock(lock);
}

static void drop_all(void)
{
    for (enum lock lock = 0; lock < LOCK_COUNT; lock++)
        drop_lock(lock);
}

/*
 * The child's thread has another ID than the owner, so unlocking leaves the locks in no sound
 * state. It still tells a race detector that they are free.
 */
static void renew_all(void)
{
    drop_all();
    for (enum lock lock = 0; lock < LOCK_COUNT; lock++)
        pthread_rwlock_init(&locks[lock], NULL);
}

/* The earliest handler runs closest to the fork, so the program's own may call into copies. */
__attribute__((constructor(101))) static void prepare_locks(void)
{
    pthread_atfork(take_all, drop_all, renew_all);
}

/* Every lock that the whole layer shares, in one place, so that a child of fork finds them free. */
#ifndef EXEC_LOCKS_H
#define EXEC_LOCKS_H

/* They are taken in this order. The code of a copy runs under none of them. */
enum lock {
    LOCK_COPIES,
    LOCK_HOOKS,
    LOCK_PLANS, /* for questions to a plan's process */
    LOCK_TLS,
    LOCK_DEBUGGER,
    LOCK_COUNT
};

void take_lock(enum lock lock);
void share_lock(enum lock lock);
void drop_lock(enum lock lock);

#endif

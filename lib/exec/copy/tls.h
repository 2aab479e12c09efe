/* What each thread has of the copies: TLS blocks, thread_local objects and thread keys. */
#ifndef EXEC_COPY_TLS_H
#define EXEC_COPY_TLS_H

#include "exec/exec.h"

struct tls_index {
    uint64_t module, offset;
};

/* One thread's dynamic TLS. tls_descriptor.c reads the first two fields by offset. */
struct thread_blocks {
    char **blocks; /* by slot; a copy's module number is its slot's complement */
    size_t count;
    TAILQ_ENTRY(thread_blocks) link;
    unsigned rounds;
};

/* Never NULL. */
extern _Thread_local struct thread_blocks *own_blocks __attribute__((visibility("hidden")));

bool add_tls_module(struct eltool_copy *copy, const struct eltool_step *step,
                    struct eltool_error *error);
void remove_tls_module(struct eltool_copy *copy);
/* Has release_thread_holds called after the destructors of this thread's keys. */
bool watch_for_thread_end(void);
/* As __tls_get_addr, for the modules of the system's loader too. */
void *tls_address(const struct tls_index *index);

/* tls_descriptor.c. The first word of a descriptor whose second points to a struct tls_index. */
uint64_t tls_descriptor_function(void);

/* thread_exit.c */
/* As __cxa_thread_atexit. */
int add_thread_destructor(void (*destroy)(void *), void *object, void *owner);
/* Only for the calling thread. */
void run_thread_destructors_of(const struct group *group);
/* For the very end of a thread. */
void release_thread_holds(void);

/* As pthread_key_create and pthread_key_delete. */
int create_key(pthread_key_t *key, void (*destructor)(void *));
int delete_key(pthread_key_t key);
/* Deletes the keys whose destructors are in the copy. */
void delete_keys_of(const struct eltool_copy *copy);

#endif

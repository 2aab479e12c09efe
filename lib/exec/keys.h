/* The thread keys that copies make. */
#ifndef EXEC_KEYS_H
#define EXEC_KEYS_H

#include "exec/exec.h"

/* As pthread_key_create and pthread_key_delete. */
int create_key(pthread_key_t *key, void (*destructor)(void *));
int delete_key(pthread_key_t key);
/* Those whose destructors are in the copy. */
void delete_keys_of(const struct eltool_copy *copy);

#endif

/* The requests that users make of an executor. */
#ifndef EXEC_REQUESTS_H
#define EXEC_REQUESTS_H

#include "exec/executor.h"

/* Each word with its NUL. The list ends with NULL, and may be NULL. */
struct span pack_words(struct arena *arena, const char *const *words);
/* For a request whose reply is one word, which may be unwanted. */
bool take_word(struct message *reply, uint64_t *word);

#endif

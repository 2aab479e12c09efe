/* The parent's side of an executor: its child, and one request at a time. */
#ifndef EXEC_EXECUTOR_PARENT_H
#define EXEC_EXECUTOR_PARENT_H

#include "exec/exec.h"
#include "exec/executor/messages.h"

struct executor {
    struct arena arena;
    struct eltool_executor public;
    pthread_mutex_t lock;
    int socket;
    unsigned timeout_seconds;
    int64_t deadline;
    bool has_one_deadline; /* for all requests together */
    bool is_reaped;
    int status;
    const char *mishap; /* "crashed (Aborted)" and the like, once the child is gone */
    volatile struct progress *progress; /* shared with the child, and so not to be trusted */
};

static inline struct executor *executor_of(const struct eltool_executor *public)
{
    return (struct executor *)((const char *)public - offsetof(struct executor, public));
}

/*
 * Replaces a request by its reply, whose bytes must be freed after a success. The words name the
 * request in an error: "the call of 0x1000".
 */
__attribute__((format(printf, 4, 5))) bool ask_executor(const struct eltool_executor *executor,
                                                        struct message *message,
                                                        struct eltool_error *error,
                                                        const char *format, ...);

/* requests.c */
/* Each word with its NUL. The list ends with NULL, and may be NULL. */
struct span pack_words(struct arena *arena, const char *const *words);
/* For a request whose reply is one word, which may be unwanted. */
bool take_word(struct message *reply, uint64_t *word);

#endif

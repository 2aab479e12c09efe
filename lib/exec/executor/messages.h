/* What an executor and its parent send each other. Each request has one reply. */
#ifndef EXEC_EXECUTOR_MESSAGES_H
#define EXEC_EXECUTOR_MESSAGES_H

#include "eltool_exec.h"

enum request_kind {
    REQUEST_DESCRIBE,
    REQUEST_RESERVE,
    REQUEST_WRITE,
    REQUEST_READ,
    REQUEST_PROTECT,
    REQUEST_RELEASE,
    REQUEST_LOAD,
    REQUEST_LOOK_UP,
    REQUEST_MAIN,
    REQUEST_CALL,

    /* For a trial. */
    REQUEST_LOAD_PLAN, /* a plan that the parent had when it forked */
    REQUEST_UNLOAD,
    REQUEST_START_MAIN, /* on a thread, with the address of a struct thread_result */
    REQUEST_JOIN,
    REQUEST_COUNT
};

/* `size` bytes follow the header, at most ELTOOL_EXECUTOR_MAX_BYTES. */
struct header {
    uint32_t kind;   /* of the request */
    uint32_t status; /* of a reply; unless it is ELTOOL_OK the bytes are a struct eltool_error */
    uint64_t words[3];
    uint64_t size;
};

struct message {
    struct header header;
    void *bytes; /* received bytes have a NUL after them, and must be freed */
};

struct channel {
    int socket;
    bool (*may_go_on)(void *data); /* is asked whenever there is a wait; may be NULL */
    void *data;
};

/* Both give 0, ETIMEDOUT, EPIPE if the other side is gone, EBADMSG or ENOMEM. */
int send_message(const struct channel *channel, const struct message *message);
int receive_message(const struct channel *channel, struct message *message);

#endif

/* What an executor's child does for each request. */
#ifndef EXEC_SERVICE_H
#define EXEC_SERVICE_H

#include "exec/exec.h"
#include "exec/messages.h"

struct service {
    struct arena arena;
    volatile struct progress *progress; /* shared with the parent */
    library_list libraries;             /* each is known by its index plus one */
    LIST(struct main_call *) threads;
};

/* The reply's bytes are to be freed. */
struct message answer_request(struct service *service, const struct message *request);

#endif

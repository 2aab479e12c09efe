/* Running foreign code where a crash or a hang does no harm. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include "base/error.h"

struct child_result {
    const char *report; /* what the child wrote to its descriptor */
    const char *mishap; /* "crashed (Segmentation fault)" and the like; NULL if `work` returned */
    bool exited_with_zero;
};

/* False if the child could not be started, or memory ran out. */
bool run_in_child(struct arena *arena, void (*work)(int descriptor, void *data), void *data,
                  unsigned timeout_seconds, struct child_result *result,
                  struct eltool_error *error);

/* The parts, for a child that lives longer. A crash ends the child, and leaves no core. */
void expect_crashes(void);
int64_t milliseconds(void);

enum {
    STATUS_LOST = -1
};

/* For what waitpid has stored. */
const char *mishap_of_status(struct arena *arena, int status);

#endif

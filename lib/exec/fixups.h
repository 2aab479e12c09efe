/* The plan's writes: recorded once, and made for each copy. */
#ifndef EXEC_FIXUPS_H
#define EXEC_FIXUPS_H

#include "exec/exec.h"

bool record_fixups(struct eltool_plan *plan, struct eltool_error *error);

/*
 * These are in their order, and each is for all copies of a set before the next. Between the first
 * two the copies get their TLS, whose image is then relocated. Resolvers may call through any slot.
 */
struct fixups_left {
    bool for_tls, for_resolvers;
};

struct fixups_left write_addresses(struct eltool_copy *copy);
void write_tls(struct eltool_copy *copy);
void write_resolved(struct eltool_copy *copy);

#endif

/* Noting the places that reach a function. */
#ifndef CALLS_SITES_H
#define CALLS_SITES_H

#include "calls/calls.h"

struct site *add_site(struct call_search *search, enum eltool_call_kind kind, uint64_t address);
/* Notes a call or jump to an address, if that is a stub or a definition. */
struct site *add_branch(struct call_search *search, uint64_t address, uint64_t target, bool tail,
                        bool conditional);

#endif

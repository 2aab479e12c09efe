/* A copy's memory: its segments, their protection, and its TLS. */
#ifndef EXEC_MAPPING_H
#define EXEC_MAPPING_H

#include "exec/exec.h"

bool map_copy(struct eltool_copy *copy, struct eltool_error *error);
/* Once its addresses have been written. */
bool give_tls(struct eltool_copy *copy, struct eltool_error *error);
/* RELRO. */
bool protect_copy(const struct eltool_copy *copy, struct eltool_error *error);
/* Undoes as much of those as was done. */
void unmap_copy(struct eltool_copy *copy);

#endif

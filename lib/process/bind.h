/* Binding every reference in the order that the loader does, for a few results depend on it. */
#ifndef PROCESS_BIND_H
#define PROCESS_BIND_H

#include "process/lookup.h"
#include "system/references.h"

bool binds_without_lookup(const struct eltool_process *process, const struct symbols *symbols,
                          uint32_t symbol);
/* Where a reference binds, apart from STB_GNU_UNIQUE, which depends on who asked earlier. */
struct definition resolve(struct eltool_process *process, struct module *user,
                          const struct reference *reference);
/* Orders each load and resolves every reference of every module, once. */
bool bind_process(struct eltool_process *process);
/* After bind_process: whether a reference that is not weak has found nothing. */
bool is_unresolved(const struct module *user, const struct reference *reference);

/* Binds only enough to give static TLS to modules from dlopen. A later full binding agrees. */
void bind_late_tls(struct eltool_process *process);
/* Fills in the orders of relocation and construction, without binding. */
bool order_loads(struct eltool_process *process);

#endif

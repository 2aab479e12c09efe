/* Where glibc looks for a library, and what it makes of each file that it finds. */
#ifndef PROCESS_GLIBC_SEARCH_H
#define PROCESS_GLIBC_SEARCH_H

#include "process/search.h"

void glibc_read_paths(struct eltool_process *process, struct module *module);
const char *glibc_expand_name(struct eltool_process *process, struct module *requester,
                              const char *name);
void glibc_search(struct search *search);
enum verdict glibc_judge(struct eltool_process *process, const struct candidate *candidate,
                         bool by_dlopen, struct reason *reason);

#endif

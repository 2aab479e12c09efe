/* Where each module's thread-local block lies. */
#ifndef PROCESS_TLS_H
#define PROCESS_TLS_H

#include "process/process.h"

const Elf64_Phdr *tls_segment(const struct module *module);
void number_tls_modules(struct eltool_process *process, const struct load *load);
/* Gives a block to each module that is there from the start. */
void place_static_tls(struct eltool_process *process, const struct load *start);
/* Gives a module that dlopen loads a block in the spare static TLS. */
void claim_static_tls(struct eltool_process *process, struct module *user, struct module *owner,
                      bool optional);

#endif

/* $ORIGIN and its kin. Each loader has its own idea of what a token is. */
#ifndef PROCESS_TOKENS_H
#define PROCESS_TOKENS_H

#include "process/process.h"

/* The folder that $ORIGIN stands for, by this machine's name. */
const char *module_origin(struct eltool_process *process, struct module *module);

/* Gives the length of a token's name after its $, with any braces, or 0. */
typedef size_t token_reader(struct eltool_process *process, struct module *owner, const char *text,
                            const char **value);
/* This machine's name for a path with tokens, or NULL if a token has no value. */
const char *expand_path(struct eltool_process *process, struct module *owner, const char *text,
                        token_reader *read_token);

#endif

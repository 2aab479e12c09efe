#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "run/job.h"

extern const struct command *const commands[];
extern const struct command needed_command, symbols_command, gnuhash_command, fatbin_command,
    relocs_command, layout_command, check_command, roles_command, requires_command, bundle_command,
    calls_command, shim_command, cuda_table_command, load_command;

/* needed_tree.c */
const char *found_by_word(enum eltool_found_by found_by);
const char *state_word(enum eltool_object_state state);
void put_tree(struct job *job, bool explain);
/* needed_runtime.c */
const char *evidence_word(enum eltool_evidence evidence);
void visit_runtime(struct job *job, eltool_runtime_visitor *visit, void *data);
void put_runtime(struct job *job);
/* needed_graph.c */
void put_graph(struct job *job);
/* needed_why.c. False if the file does not load the library. */
bool tell_why(struct job *job, const char *library);

/* cuda_compare.c. Writes a row for each difference, and says whether there was any. */
bool list_cuda_changes(struct table *rows, const struct eltool_cuda_table *table,
                       const struct eltool_cuda_table *other);

/* cuda_source.c */
void put_cuda_header(struct buffer *out, const struct eltool_cuda_table *table);
void put_cuda_source(struct buffer *out, const struct eltool_cuda_table *table);

#endif

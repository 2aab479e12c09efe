/*
 * The loads of a running process. Its loader's list says which objects there are and in what order;
 * the model works out which of them were preloaded, needed or opened.
 */
#ifndef PROCESS_RUNNING_H
#define PROCESS_RUNNING_H

#include "process/process.h"

void load_as_running(struct eltool_process *process);
/* After the start of the same program from the disk: the calls of dlopen that `running` made. */
void repeat_dlopen_calls(struct eltool_process *process, struct eltool_process *running);
/* The folders of libraries that no search comes to, if the library path cannot be read. */
text_list hidden_library_path(const struct eltool_process *running, struct arena *arena);

#endif

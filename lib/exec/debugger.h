/* Telling gdb of the copies, through its interface for code that is made at run time. */
#ifndef EXEC_DEBUGGER_H
#define EXEC_DEBUGGER_H

#include "exec/exec.h"

/* A debugger is a convenience, so nothing fails for it. */
void show_to_debugger(struct eltool_copy *copy);
void hide_from_debugger(struct eltool_copy *copy);

#endif

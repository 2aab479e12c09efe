/*
 * The ELF file that describes a copy to a debugger. gdb takes the addresses in such a file as they
 * stand, but moves those of a separate debug file to where the sections are. So this one has little
 * more than the sections at the copy's addresses, and a .gnu_debuglink to the library itself.
 */
#ifndef EXEC_SYMBOL_FILE_H
#define EXEC_SYMBOL_FILE_H

#include "exec/exec.h"

/* In the arena of the copy's set. It is empty if the library has no sections. */
struct span make_symbol_file(struct eltool_copy *copy);

#endif

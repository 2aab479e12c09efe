/* Secure-execution mode, in which the loader distrusts the environment and the program's place. */
#ifndef PROCESS_SECURE_H
#define PROCESS_SECURE_H

#include "process/process.h"

/*
 * "is setuid" and the like, or NULL. The program is assumed to run with raised privileges.
 * Ask only where it matters, for capabilities take a look at the file.
 */
const char *privilege_of(struct eltool_process *process);
/* The folders, or in secure mode none. */
folder_list unless_secure(struct eltool_process *process, folder_list folders);

#endif

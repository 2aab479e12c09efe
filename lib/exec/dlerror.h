/* dlerror for a copy: the last failure of a stand-in on this thread, or else the system's. */
#ifndef EXEC_DLERROR_H
#define EXEC_DLERROR_H

/* Forgets both. */
void clear_dlerror(void);
/* The path may be NULL. */
void set_dlerror(const char *path, const char *message);
char *dlerror_in_group(void);

#endif

/*
 * The lock of the system's loader, which guards the groups too.
 *
 * The loader holds its lock while a constructor runs, and the constructor may call into a copy. A
 * copy's constructor may call the loader in turn. A second lock could therefore be taken in either
 * order, so a group has no lock of its own.
 */
#ifndef EXEC_COPY_LOADER_LOCK_H
#define EXEC_COPY_LOADER_LOCK_H

/* Loads a library, which is not safe in all places where dlsym is, and so is done beforehand. */
void prepare_loader_lock(void);
/* The lock is recursive. As any call of dlsym does, this call clears the system's dlerror. */
void with_loader_lock(void (*work)(void *data), void *data);

/* Ends the process as the loader does when a lazy slot cannot be bound. */
__attribute__((format(printf, 1, 2))) _Noreturn void exit_for_lookup_error(const char *format, ...);

#endif

/* dlerror for a copy: the last failure of an interposer on this thread, or else the system's. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

#include "exec/dl/dl.h"

/* A program that links the library pays for this in each thread, so a longer message is cut. */
static _Thread_local char text[512];
static _Thread_local bool is_pending;

void clear_dlerror(void)
{
    is_pending = false;
    dlerror();
}

void keep_dlerror(void)
{
    const char *message = dlerror();
    if (message && !is_pending)
        set_dlerror(NULL, message);
}

void set_dlerror(const char *path, const char *message)
{
    snprintf(text, sizeof text, "%s%s%s", path ? path : "", path ? ": " : "", message);
    dlerror();
    is_pending = true;
}

char *dlerror_in_group(void)
{
    if (!is_pending)
        return dlerror();
    is_pending = false;
    return text;
}

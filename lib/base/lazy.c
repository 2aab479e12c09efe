#include "base/lazy.h"

#include <dlfcn.h>
#include <string.h>

bool open_lazily(const char *soname, const char *const *names, void *functions,
                 struct eltool_error *error)
{
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; names[i]; i++) {
        void *function = library ? dlsym(library, names[i]) : NULL;
        if (!function)
            return fail(error, ELTOOL_UNSUPPORTED, NULL, "this needs %s; install it (%s)", soname,
                        dlerror());
        memcpy((char *)functions + i * sizeof function, &function, sizeof function);
    }
    return true;
}

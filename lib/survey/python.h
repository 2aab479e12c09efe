/* What Python reads from the name of a module's file. */
#ifndef SURVEY_PYTHON_H
#define SURVEY_PYTHON_H

#include "platform/conventions.h"

/* The entry point that `import` would look for, if a Python module does not have it; or NULL. */
const char *absent_python_entry(struct object *object, const char *path, struct mark mark,
                                struct arena *arena);

/* False for a.cpython-312-x86_64-linux-gnu.so and libpython3.11.so, which never meet. */
bool python_versions_fit(const char *plugin_name, const char *host_name);

/* The module's name under a Python such as "312", if it is named for another; or NULL. */
const char *name_for_python(const char *plugin_name, const char *version, struct arena *arena);

#endif

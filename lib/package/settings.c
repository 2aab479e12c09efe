#include "package/settings.h"

/* Of two with one name, the later counts. */
const char *image_variable(const struct image_settings *settings, const char *name)
{
    const char *value = NULL;
    list_each (variable, settings->environment)
        if (starts_with(*variable, name) && (*variable)[strlen(name)] == '=')
            value = *variable + strlen(name) + 1;
    return value;
}

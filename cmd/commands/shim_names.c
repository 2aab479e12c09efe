#include "commands/shim_names.h"

#include <ctype.h>
#include <string.h>

bool is_plain_name(const char *name, const char *others)
{
    for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++)
        if (!isalnum(*letter) && *letter != '_' && !strchr(others, *letter) &&
            (*letter < 0x80 || !strchr(others, '$')))
            return false;
    return *name && *name != '-' && *name != '.';
}

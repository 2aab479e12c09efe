/* Stands in for the files that decode x86-64, in a build without Zydis 4. */
#include "hardware/processor.h"

bool read_needs_of_code(struct object *object, const char *init, struct arena *arena,
                        struct processor_needs *needs, struct eltool_error *error)
{
    (void)object, (void)init, (void)arena, (void)error;
    needs->is_code_unread = true;
    return true;
}

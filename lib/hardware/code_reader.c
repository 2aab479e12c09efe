#include "hardware/code_reader.h"

#include <errno.h>

bool read_needs_of_code(struct object *object, const char *init, struct arena *arena,
                        struct processor_needs *needs, struct eltool_error *error)
{
    struct code_reader reader = {object, .arena = arena};
    /* A Zydis that is not installed leaves the code unread. Any other failure leaves no answer. */
    needs->is_code_unread = !open_decoder(&reader.decoder, error);
    if (needs->is_code_unread)
        return strstr(error->message, strerror(ENOENT));
    needs->by_most_functions = need_by_most_functions(&reader);
    return find_need_on_every_path(&reader, init, &needs->on_every_path, error);
}

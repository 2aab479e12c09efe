#include "base/json.h"

#include "base/lazy.h"

bool open_jansson(struct jansson *json, struct eltool_error *error)
{
    /* In the order of the members of struct jansson. */
    static const char *const functions[] = {"json_loads",
                                            "json_array_size",
                                            "json_array_get",
                                            "json_object_get",
                                            "json_object_iter",
                                            "json_object_iter_next",
                                            "json_object_iter_key",
                                            "json_object_iter_value",
                                            "json_string_value",
                                            "json_integer_value",
                                            "json_real_value",
                                            "json_delete",
                                            NULL};
    return open_lazily(JANSSON_SONAME, functions, json, error);
}

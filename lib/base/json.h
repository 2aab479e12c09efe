/* Reading JSON, which is rare enough that Jansson is opened only when there is some. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include "base/lazy.h"

struct json;

/* The accessors give NULL or 0 for a value that is absent or of the wrong type. */
struct jansson {
    struct json *(*parse)(const char *text, size_t flags, void *error);
    size_t (*length)(const struct json *array);
    struct json *(*element)(const struct json *array, size_t index);
    struct json *(*member)(const struct json *object, const char *key);
    const char *(*string)(const struct json *value);
    long long (*integer)(const struct json *value);
    void (*release)(struct json *value);
};

static inline bool open_jansson(struct jansson *json, struct eltool_error *error)
{
    static const char *const functions[] = {
        "json_loads",        "json_array_size",    "json_array_get", "json_object_get",
        "json_string_value", "json_integer_value", "json_delete",    NULL};
    return open_lazily("libjansson.so.4", functions, json, error);
}

#endif

/* Reading JSON, which is rare enough that Jansson is opened only when there is some. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <jansson.h>

#include "base/error.h"

/* The accessors give NULL or 0 for a value that is absent or of the wrong type. */
struct jansson {
    __typeof__(json_loads) *parse;
    __typeof__(json_array_size) *length;
    __typeof__(json_array_get) *element;
    __typeof__(json_object_get) *member;
    __typeof__(json_object_iter) *first_pair;
    __typeof__(json_object_iter_next) *next_pair;
    __typeof__(json_object_iter_key) *key_of;
    __typeof__(json_object_iter_value) *value_of;
    __typeof__(json_string_value) *string;
    __typeof__(json_integer_value) *integer;
    __typeof__(json_real_value) *real;
    __typeof__(json_delete) *release;
};

bool open_jansson(struct jansson *json, struct eltool_error *error);

#endif

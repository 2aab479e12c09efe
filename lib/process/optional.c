/*
 * Libraries that an object says it may open at run time. Its .note.dlopen holds a JSON array of
 * features, each with a list of names of which the first that is found will do.
 */
#include "base/json.h"
#include "process/search.h"

struct reading {
    struct eltool_process *process;
    struct module *module;
    struct jansson json;
    eltool_optional_visitor *visit;
    void *data;
};

static bool find(const struct reading *reading, const char *name, struct eltool_optional *optional)
{
    struct found_library found = find_for_dlopen(reading->process, reading->module, name);
    if (!found.path)
        return false;
    optional->name = name;
    optional->path = found.path;
    optional->found_by = found.found_by;
    return true;
}

static void read_feature(const struct reading *reading, const json_t *feature)
{
    const struct jansson *json = &reading->json;
    const json_t *names = json->member(feature, "soname");
    struct eltool_optional optional = {.name = json->string(json->element(names, 0)),
                                       .feature = json->string(json->member(feature, "feature")),
                                       .priority = json->string(json->member(feature, "priority"))};
    for (size_t i = 0; i < json->length(names); i++) {
        const char *name = json->string(json->element(names, i));
        if (name && find(reading, name, &optional))
            break;
    }
    if (optional.name && !process_failed(reading->process))
        reading->visit(&optional, reading->data);
}

bool eltool_process_optionals(struct eltool_process *process, const struct eltool_object *object,
                              eltool_optional_visitor *visit, void *data,
                              struct eltool_error *error)
{
    struct reading reading = {
        .process = process, .module = module_of(object), .visit = visit, .data = data};
    if (!reading.module->object || !reading.module->object->notes.dlopen.count)
        return true;
    if (!open_jansson(&reading.json, error))
        return fail(error, error->status, object->path, "its .note.dlopen was not read: %s",
                    error->message);
    list_each (text, reading.module->object->notes.dlopen) {
        json_t *features = reading.json.parse(*text, 0, NULL);
        if (!features)
            return malformed(error, reading.module->object, "its .note.dlopen is not valid JSON");
        for (size_t i = 0; i < reading.json.length(features); i++)
            read_feature(&reading, reading.json.element(features, i));
        reading.json.release(features);
    }
    return process_sound(process, error);
}

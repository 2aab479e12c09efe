/* The members in which a package describes itself. */
#include <ctype.h>

#include "package/formats/formats.h"

bool declare(struct reading *reading, const struct members *members, struct package *package,
             metadata_reader *read)
{
    struct eltool_error error;
    if (!read(&(struct declaring){&package->declared, &package->arena, &error}, members))
        package->bad_metadata = keep_error(&package->arena, &error);
    return !package->arena.exhausted || give_up_for_memory(reading);
}

bool declare_from_inner(struct reading *reading, const struct members *outer, const char *glob,
                        struct package *package, metadata_reader *read)
{
    struct members inner = {0};
    bool done = read_inner(reading, outer, glob, &inner) && declare(reading, &inner, package, read);
    arena_release(&inner.arena);
    return done;
}

bool read_metadata(const struct declaring *to, const struct members *members, const char *glob,
                   const char **text)
{
    const struct package_member *member = member_like(members, glob);
    *text = NULL;
    if (!member)
        return true;
    size_t size = member->attributes.size;
    if (member->attributes.size > MOST_METADATA_BYTES)
        return fail(to->error, ELTOOL_LIMIT, NULL, "its %s has more than %d MiB", member->name,
                    MOST_METADATA_BYTES >> 20);
    char *bytes = arena_new(to->arena, char, size + 1);
    if (!bytes)
        return fail_memory(to->error, NULL);
    if (size && extent_read(member->attributes.kept, bytes, size, 0) != (ssize_t)size)
        return fail(to->error, ELTOOL_MALFORMED, NULL, "its %s cannot be read", member->name);
    *text = bytes + (starts_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    return true;
}

json_t *parse_metadata(const struct declaring *to, struct jansson *json, const char *name,
                       const char *text)
{
    json_error_t cause;
    if (!open_jansson(json, to->error))
        return NULL;
    json_t *value = json->parse(text, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &cause);
    if (json_is_object(value))
        return value;
    (void)fail(to->error, ELTOOL_MALFORMED, NULL, "its %s cannot be read: line %d: %s", name,
               value ? 1 : cause.line, value ? "it is no object" : cause.text);
    if (value)
        json->release(value);
    return NULL;
}

text_list yaml_words(struct arena *arena, const char *text, const char *key)
{
    text_list lines = split_lines(arena, text ? text : ""), words = {0};
    bool is_within = false;
    list_each (line, lines) {
        const char *value = *line;
        if (isalpha((unsigned char)*value)) {
            is_within = starts_with(value, key) && value[strlen(key)] == ':';
            value += is_within ? strlen(key) + 1 : 0;
        }
        text_list found =
            split_text(arena, is_within ? arena_copy(arena, value, strcspn(value, "#")) : NULL,
                       " \t[]{},'\"", false);
        list_each (word, found)
            if (!same_text(*word, "-"))
                list_add(arena, &words, *word);
    }
    return words;
}

#include "package/formats/formats.h"

#define MANIFEST "*/package.json"

/* npm takes any name for the top folder, but so does a product that only has a package.json. */
static bool is_npm(const struct members *members, const char *path)
{
    bool is_named_by_npm = matches_glob("*-[0-9]*.[0-9]*.*[0-9].tgz", base_name(path)) &&
                           !strcasestr(base_name(path), "linux");
    return members->container == CONTAINER_GZIP &&
           member_like(members, is_named_by_npm ? MANIFEST : "package/package.json");
}

/* A string or an array of them. A word such as "!arm" rules one thing out. */
static bool read_words(const struct declaring *to, const struct jansson *json, json_t *manifest,
                       const char *field, text_list *words)
{
    json_t *value = json->member(manifest, field);
    size_t count = json_is_array(value) ? json->length(value) : value && !json_is_null(value);
    bool is_open = false;
    for (size_t i = 0; i < count; i++) {
        const char *word = json->string(json_is_array(value) ? json->element(value, i) : value);
        if (!word)
            return bad_field(to, field, "package.json", "has something other than strings there");
        is_open |= same_text(word, "any");
        list_add(to->arena, words, arena_text(to->arena, word));
    }
    words->count = is_open ? 0 : words->count;
    return true;
}

static bool read_dependencies(const struct declaring *to, const struct jansson *json,
                              json_t *manifest)
{
    static const char *const fields[] = {"dependencies", "optionalDependencies",
                                         "peerDependencies"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        json_t *list = json->member(manifest, fields[i]);
        for (void *pair = json->first_pair(list); pair; pair = json->next_pair(list, pair)) {
            const char *name = arena_text(to->arena, json->key_of(pair));
            if (!declare_relation(to, fields[i], (struct relation){.name = name}, name, false))
                return false;
        }
    }
    return true;
}

/* npm makes the files of "bin" executable, and an install script may do so for others. */
static void read_scripts(const struct declaring *to, const struct jansson *json, json_t *manifest)
{
    json_t *scripts = json->member(manifest, "scripts"), *commands = json->member(manifest, "bin");
    to->declared->may_have_scripts = json->member(scripts, "preinstall") ||
                                     json->member(scripts, "install") ||
                                     json->member(scripts, "postinstall");
    if (json->string(commands))
        list_add(to->arena, &to->declared->commands, arena_text(to->arena, json->string(commands)));
    for (void *pair = json->first_pair(commands); pair; pair = json->next_pair(commands, pair))
        if (json->string(json->value_of(pair)))
            list_add(to->arena, &to->declared->commands,
                     arena_text(to->arena, json->string(json->value_of(pair))));
}

static bool read_manifest(const struct declaring *to, const struct members *members)
{
    struct declarations *declared = to->declared;
    struct jansson json;
    const char *text;
    json_t *manifest = read_metadata(to, members, MANIFEST, &text)
                           ? parse_metadata(to, &json, "package.json", text)
                           : NULL;
    if (!manifest)
        return false;
    declared->name = arena_text(to->arena, json.string(json.member(manifest, "name")));
    declared->version = arena_text(to->arena, json.string(json.member(manifest, "version")));
    bool is_read = read_words(to, &json, manifest, "os", &declared->systems) &&
                   read_words(to, &json, manifest, "cpu", &declared->machines) &&
                   read_words(to, &json, manifest, "libc", &declared->libcs) &&
                   read_dependencies(to, &json, manifest);
    read_scripts(to, &json, manifest);
    json.release(manifest);
    return is_read;
}

static bool unpack_npm(struct reading *reading, struct members *members, struct package *package)
{
    struct package_member *member;
    struct map commands = {0};
    if (!declare(reading, members, package, read_manifest))
        return false;
    list_each (path, package->declared.commands)
        map_add(&members->arena, &commands, without_dot(*path), *path);
    STAILQ_FOREACH (member, &members->all, order)
        if (strchr(member->name, '/') && map_get(&commands, strchr(member->name, '/') + 1))
            member->attributes.mode |= S_IXUSR | S_IXGRP | S_IXOTH;
    return unpack_archive(reading, members, package);
}

/* Node itself needs the C++ runtime. */
const struct package_format npm_format = {
    .kind = ELTOOL_PACKAGE_NPM,
    .installation = UNPACKED_ALONE,
    .matches = is_npm,
    .unpack = unpack_npm,
    .dependency_field = "dependencies",
    .reaches_dependencies_by_path = true,
    .system_libraries = "libstdc++.so.6 libgcc_s.so.1 libatomic.so.1",
};

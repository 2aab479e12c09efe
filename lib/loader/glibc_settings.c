/* What is compiled into a glibc loader, read from the constants in its file. */
#include <stdlib.h>

#include "loader/rules.h"

enum {
    OLDEST_RELEASE = 17,
    ASSUMED_RELEASE = 36
};

static const char *string_start(const char *inside, struct span strings)
{
    while (inside > (const char *)strings.data && inside[-1])
        inside--;
    return inside;
}

/* A distribution with another prefix has its /etc elsewhere. */
static const char *configuration_file(const struct loader *loader, const char *usual)
{
    struct span strings;
    const char *found = loader_find(loader, usual, strlen(usual) + 1, &strings);
    if (!found)
        return usual;
    while (found > (const char *)strings.data && found[-1] > ' ' && found[-1] < 0x7f)
        found--;
    return *found == '/' ? found : usual;
}

static bool is_system_folder(const char *text)
{
    size_t length = strlen(text);
    return length > 2 && text[0] == '/' && text[length - 1] == '/' && !strchr(text, '%');
}

/* The default folders are adjacent strings that start and end with a slash. */
static const char *find_system_folders(const struct loader *loader, struct span *strings)
{
    static const char *const endings[] = {"/lib/", "/lib64/", "/lib32/", "/libx32/", "/lp64d/"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const char *first = loader_find(loader, endings[i], strlen(endings[i]) + 1, strings);
        if (!first)
            continue;
        for (;;) {
            /* What comes before the list need not end with a NUL. */
            const char *start = string_start(first, *strings);
            for (const char *byte = first; byte-- > start && *byte > ' ' && *byte < 0x7f;)
                first = *byte == '/' ? byte : first;
            if (first != start || start < (const char *)strings->data + 3 || start[-2] != '/')
                return first;
            first = start - 2;
        }
    }
    return NULL;
}

/* $LIB is the end of the first folder: its last name, or on Debian the whole multiarch path. */
static const char *find_lib_token(const struct loader *loader, const char *first_folder)
{
    struct arena *arena = &loader->target->known.arena;
    const char *folder = arena_copy(arena, first_folder, strlen(first_folder) - 1);
    const char *last = base_name(folder), *parent = last - 1;
    while (parent > folder && parent[-1] != '/')
        parent--;
    return strstr(last, "-linux-") && starts_with(parent, "lib/") ? parent : last;
}

static void read_folders(struct loader *loader)
{
    struct span strings;
    const char *folder = find_system_folders(loader, &strings);
    if (!folder || !is_system_folder(folder)) {
        bool wide = starts_with(loader->machine->glibc_interpreter, "/lib64/");
        add_default_folders(loader, wide ? "/lib64:/usr/lib64" : "/lib:/usr/lib", ":");
        loader->lib_token = wide ? "lib64" : "lib";
        return;
    }
    loader->lib_token = find_lib_token(loader, folder);
    /* The compiler may have stored the list twice in a row. */
    for (const char *first = folder;
         folder < (const char *)strings.data + strings.size && is_system_folder(folder) &&
         (folder == first || !same_text(folder, first));
         folder += strlen(folder) + 1)
        add_default_folders(loader, folder, "");
}

static unsigned release_of_libc(struct loader *loader, const char *folder)
{
    struct eltool_target *target = loader->target;
    struct eltool_error ignored;
    struct candidate libc;
    if (!target_probe(target, arena_printf(&target->known.arena, "%slibc.so.6", folder), false,
                      &libc, &ignored) ||
        !libc.binary || !libc.binary->object || libc.binary->object->machine != loader->machine)
        return 0;
    const char *newest = newest_version(libc.binary->object, "GLIBC_2");
    return newest && starts_with(newest, "GLIBC_2.") ? (unsigned)strtoul(newest + 8, NULL, 10) : 0;
}

/* The loader has stated its release since 2.33. Before that, libc's newest version is as good. */
static void read_release(struct loader *loader)
{
    static const char banner[] = " release version 2.";
    const char *found = loader_find(loader, banner, strlen(banner), NULL);
    if (found || !loader_object(loader)) {
        loader->release =
            found ? (unsigned)strtoul(found + strlen(banner), NULL, 10) : ASSUMED_RELEASE;
        return;
    }
    const char *path = loader->file.path;
    loader->release = release_of_libc(
        loader, arena_copy(&loader->target->known.arena, path, (size_t)(base_name(path) - path)));
    list_each (folder, loader->defaults)
        if (!loader->release)
            loader->release = release_of_libc(loader, (*folder)->path);
    if (!loader->release)
        loader->release = OLDEST_RELEASE;
}

/* ldconfig marks the libraries in these subfolders with a bit each. */
static uint64_t legacy_bit(const char *name)
{
    static const struct {
        const char *name;
        unsigned bit;
    } bits[] = {{"sse2", 0},  {"x86_64", 1},   {"avx512_1", 2},  {"i586", 48},
                {"i686", 49}, {"haswell", 50}, {"xeon_phi", 51}, {"tls", 63}};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        if (same_text(bits[i].name, name))
            return UINT64_C(1) << bits[i].bit;
    return 0;
}

void glibc_read_processor(struct loader *loader)
{
    struct arena *arena = &loader->target->known.arena;
    const struct cpu_level *baseline = loader->machine->levels;
    const char *capabilities = loader->level->legacy_names;
    /* Until 2.26 glibc took the kernel's word for an x86-64 processor. */
    if (loader->machine->number == EM_X86_64 && loader->release < 26) {
        loader->platform = baseline->platform;
        capabilities = "";
    }
    loader->wish.isa_level = (unsigned)(loader->level - baseline);
    for (const struct cpu_level *level = loader->level; loader->release >= 33 && level > baseline;
         level--)
        list_add(arena, &loader->wish.hwcaps, level->name);
    const char *const legacy[] = {"tls", loader->platform, capabilities};
    for (size_t i = 0; loader->release < 37 && i < COUNT_OF(legacy); i++) {
        text_list names = split_text(arena, legacy[i], "/", false);
        list_each (name, names)
            list_add(arena, &loader->legacy_names, *name);
    }
    list_each (name, loader->legacy_names)
        loader->wish.legacy_bits |= legacy_bit(*name);
}

static void read_preloads(struct loader *loader)
{
    struct arena *arena = &loader->target->known.arena;
    const char *text;
    target_text(loader->target, configuration_file(loader, "/etc/ld.so.preload"), &text);
    text_list lines = split_text(arena, text, "\n", false);
    list_each (line, lines) {
        text_list names =
            split_text(arena, arena_copy(arena, *line, strcspn(*line, "#")), ": \t", false);
        list_each (name, names)
            list_add(arena, &loader->preloads, *name);
    }
}

void glibc_read_settings(struct loader *loader)
{
    static const char usual_cache[] = "/etc/ld.so.cache";
    struct span cache;
    read_folders(loader);
    read_release(loader);
    read_preloads(loader);
    loader->cache_name = configuration_file(loader, usual_cache);
    loader->has_own_cache =
        !loader->target->root.length && same_text(loader->cache_name, usual_cache);
    target_map(loader->target, loader->cache_name, &cache);
    ldcache_open(&loader->cache, cache, loader->swapped);
    loader->wish.flags = loader->machine->cache_flags;
    if (ldcache_has_capabilities(&loader->cache))
        with_processor(loader);
}

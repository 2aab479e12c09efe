/* ld.so.conf. No loader reads the file, but it shows when running ldconfig is the fix. */
#include "system/ldconfig.h"

/* The limits also end a file that includes itself. Passing a limit costs only some advice. */
enum {
    MOST_FILES = 256,
    MOST_PATTERNS = 32,
    MOST_FOLDERS = 1024,
    MOST_BYTES = 1 << 20
};

struct configuration {
    struct eltool_target *target;
    struct arena *arena;
    text_list files, folders;
    size_t patterns;
};

static void include(struct configuration *configuration, const char *from, const char *pattern)
{
    struct arena *arena = configuration->arena;
    if (++configuration->patterns > MOST_PATTERNS)
        return;
    if (*pattern != '/')
        pattern = arena_printf(arena, "%.*s%s", (int)(base_name(from) - from), from, pattern);
    const char *folder = arena_copy(arena, pattern, (size_t)(base_name(pattern) - pattern));
    text_list names =
        root_names(&configuration->target->root, arena,
                   root_join(&configuration->target->root, arena, folder), base_name(pattern));
    list_each (name, names)
        if (configuration->files.count < MOST_FILES)
            list_add(arena, &configuration->files, arena_printf(arena, "%s%s", folder, *name));
}

static void read_line(struct configuration *configuration, const char *file, const char *line)
{
    struct arena *arena = configuration->arena;
    text_list words = split_text(arena, arena_copy(arena, line, strcspn(line, "#")), " \t", false);
    list_each (word, words) {
        if (word > words.items && same_text(words.items[0], "include"))
            include(configuration, file, *word);
        else if (**word == '/' && configuration->folders.count < MOST_FOLDERS)
            list_add(arena, &configuration->folders,
                     root_join(&configuration->target->root, arena, *word));
    }
}

text_list read_configured_folders(struct eltool_target *target)
{
    struct arena *arena = &target->known.arena;
    struct configuration configuration = {.target = target, .arena = arena};
    list_add(arena, &configuration.files, "/etc/ld.so.conf");
    for (size_t i = 0, bytes = 0; i < configuration.files.count; i++) {
        const char *text;
        target_text(target, configuration.files.items[i], &text);
        if ((bytes += strlen(text)) > MOST_BYTES)
            break;
        text_list lines = split_text(arena, text, "\r\n", false);
        list_each (line, lines)
            read_line(&configuration, configuration.files.items[i], *line);
    }
    return configuration.folders;
}

text_list configured_folders(struct loader *loader)
{
    if (!loader->knows_configured)
        loader->configured = read_configured_folders(loader->target);
    loader->knows_configured = true;
    return loader->configured;
}

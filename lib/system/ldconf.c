#include "system/ldconf.h"

/* These also end a file that includes itself. Passing one costs no more than a piece of advice. */
enum {
    MOST_FILES = 256,
    MOST_PATTERNS = 32,
    MOST_FOLDERS = 1024,
    MOST_BYTES = 1 << 20
};

struct reading {
    struct eltool_target *target;
    struct arena *arena;
    text_list files, folders;
    size_t patterns;
};

static void include(struct reading *reading, const char *from, const char *pattern)
{
    struct arena *arena = reading->arena;
    if (++reading->patterns > MOST_PATTERNS)
        return;
    if (*pattern != '/')
        pattern = arena_printf(arena, "%.*s%s", (int)(base_name(from) - from), from, pattern);
    const char *folder = arena_copy(arena, pattern, (size_t)(base_name(pattern) - pattern));
    text_list names =
        root_names(&reading->target->root, arena, root_join(&reading->target->root, arena, folder),
                   base_name(pattern));
    list_each (name, names)
        if (reading->files.count < MOST_FILES)
            list_add(arena, &reading->files, arena_printf(arena, "%s%s", folder, *name));
}

static void read_line(struct reading *reading, const char *file, const char *line)
{
    struct arena *arena = reading->arena;
    text_list words = split_text(arena, arena_copy(arena, line, strcspn(line, "#")), " \t", false);
    list_each (word, words) {
        if (word > words.items && same_text(words.items[0], "include"))
            include(reading, file, *word);
        else if (**word == '/' && reading->folders.count < MOST_FOLDERS)
            list_add(arena, &reading->folders, root_join(&reading->target->root, arena, *word));
    }
}

text_list configured_folders(struct loader *loader)
{
    struct arena *arena = &loader->target->known.arena;
    struct reading reading = {.target = loader->target, .arena = arena};
    if (loader->knows_configured)
        return loader->configured;
    list_add(arena, &reading.files, "/etc/ld.so.conf");
    for (size_t i = 0, bytes = 0; i < reading.files.count; i++) {
        const char *text;
        target_text(loader->target, reading.files.items[i], &text);
        if ((bytes += strlen(text)) > MOST_BYTES)
            break;
        text_list lines = split_text(arena, text, "\r\n", false);
        list_each (line, lines)
            read_line(&reading, reading.files.items[i], *line);
    }
    loader->knows_configured = true;
    return loader->configured = reading.folders;
}

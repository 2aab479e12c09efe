/* ld.so.conf, as ldconfig reads it. No loader does, but an overlay's new cache follows from it. */
#include "system/ldconfig.h"

/* The limits also end a file that includes itself. */
enum {
    MOST_FILES = 256,
    MOST_PATTERNS = 32,
    MOST_FOLDERS = 1024,
    MOST_BYTES = 1 << 20
};

struct configuration {
    struct eltool_target *target;
    struct arena *arena;
    text_list folders;
    size_t files, patterns, bytes;
};

static void read_file(struct configuration *configuration, const char *file);

static void include(struct configuration *configuration, const char *from, const char *pattern)
{
    if (++configuration->patterns > MOST_PATTERNS || strlen(pattern) > NAME_MAX)
        return;
    if (*pattern != '/')
        pattern = arena_printf(configuration->arena, "%.*s%s", (int)(base_name(from) - from), from,
                               pattern);
    const struct root *root = &configuration->target->root;
    text_list paths = root_glob(root, configuration->arena, root->path, pattern);
    list_each (path, paths)
        read_file(configuration, *path + root->length);
}

/* Any other line is one folder, blanks and all, with perhaps =TYPE after it. */
static void read_line(struct configuration *configuration, const char *file, const char *line)
{
    struct arena *arena = configuration->arena;
    line += strspn(line, SPACES);
    if (starts_with(line, "include ") || starts_with(line, "include\t")) {
        text_list words =
            split_text(arena, arena_copy(arena, line, strcspn(line, "#")), " \t", false);
        for (size_t i = 1; i < words.count; i++)
            include(configuration, file, words.items[i]);
    } else if (*line == '/' && configuration->folders.count < MOST_FOLDERS) {
        const char *folder = trimmed(arena, arena_copy(arena, line, strcspn(line, "#=")), SPACES);
        list_add(arena, &configuration->folders,
                 root_join(&configuration->target->root, arena, folder));
    }
}

static void read_file(struct configuration *configuration, const char *file)
{
    const char *text;
    if (++configuration->files > MOST_FILES || configuration->bytes > MOST_BYTES)
        return;
    target_text(configuration->target, file, &text);
    if ((configuration->bytes += strlen(text)) > MOST_BYTES)
        return;
    text_list lines = split_text(configuration->arena, text, "\n", false);
    list_each (line, lines)
        read_line(configuration, file, *line);
}

text_list read_configured_folders(struct eltool_target *target)
{
    struct configuration configuration = {target, .arena = &target->known.arena};
    read_file(&configuration, "/etc/ld.so.conf");
    return configuration.folders;
}

text_list configured_folders(struct loader *loader)
{
    if (!loader->knows_configured)
        loader->configured = read_configured_folders(loader->target);
    loader->knows_configured = true;
    return loader->configured;
}

/* Which file of a baseline a file that is checked takes the place of. */
#include <ctype.h>
#include <limits.h>

#include "check/baseline/baseline.h"

typedef LIST(struct old_file *) namesakes;

/* The length of a name up to its hashes, which stand before its first dot. */
static size_t length_before_hash(const char *name)
{
    const size_t hash = strlen("-8ec1a697");
    size_t length = strcspn(name, ".");
    while (length > hash && name[length - hash] == '-' &&
           strspn(name + length - hash + 1, DIGITS "abcdef") == hash - 1)
        length -= hash;
    return length;
}

const char *without_hash(struct arena *arena, const char *name)
{
    return name ? arena_printf(arena, "%.*s%s", (int)length_before_hash(name), name,
                               strchrnul(name, '.'))
                : NULL;
}

size_t stem_length(const char *name)
{
    if (name[length_before_hash(name)] == '-' && strstr(name, ".so"))
        return length_before_hash(name);
    const char *suffix = strstr(name, ".so");
    while (suffix && isalpha((unsigned char)suffix[3]))
        suffix = strstr(suffix + 1, ".so");
    return suffix ? (size_t)(suffix - name) : strlen(name);
}

static size_t common_ending(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t length = 0;
    while (length < a_length && length < b_length &&
           a[a_length - 1 - length] == b[b_length - 1 - length])
        length++;
    return length;
}

uint64_t shared_folders(const char *a, const char *b)
{
    const char *a_name = base_name(a);
    uint64_t folders = 0;
    for (size_t i = common_ending(a, (size_t)(a_name - a), b, (size_t)(base_name(b) - b)); i; i--)
        folders += *(a_name - i) == '/';
    return folders;
}

/* Where the longest key starts. Nothing that can be opened shares more than PATH_MAX bytes. */
static const char *first_key(const char *path)
{
    const char *name = base_name(path);
    if (name == path)
        return name;
    return strchr(name - path > PATH_MAX ? name - PATH_MAX : path, '/');
}

/* The key with one folder less, and NULL after the bare name. */
static const char *next_key(const char *key)
{
    if (*key != '/')
        return NULL;
    const char *slash = strchr(key + 1, '/');
    return slash ? slash : key + 1;
}

static const char *end_of_stem(const char *path)
{
    const char *name = base_name(path);
    return name + stem_length(name);
}

static void add_file(struct arena *arena, struct pairing *pairing, struct old_file *file)
{
    const char *end = end_of_stem(file->path);
    for (const char *key = first_key(file->path); key; key = next_key(key)) {
        if (!map_add(arena, &pairing->by_name, key, file))
            continue;
        namesakes *files =
            map_record(arena, &pairing->by_stem, key, (size_t)(end - key), namesakes);
        if (files)
            list_add(arena, files, file);
    }
}

/* Among files that are equally alike, the first of their stem wins, or else the last. */
struct pairing index_old_files(struct arena *arena, struct old_file *const *files, size_t count)
{
    struct pairing pairing = {0};
    for (size_t i = 0; i < count; i++) {
        const char *name = base_name(files[i]->path);
        if (!map_get_bytes(&pairing.by_stem, name, stem_length(name)))
            add_file(arena, &pairing, files[i]);
    }
    for (size_t i = count; i--;)
        add_file(arena, &pairing, files[i]);
    return pairing;
}

/* libfoo.so.1.3 follows libfoo.so.1.2 rather than libfoo.so.2.0. */
static struct old_file *most_alike_in_name(const namesakes *files, const char *name)
{
    struct old_file *best = NULL;
    size_t longest = 0;
    list_each (file, *files) {
        size_t length = common_start(base_name((*file)->path), name);
        if (!best || length > longest) {
            best = *file;
            longest = length;
        }
    }
    return best;
}

struct old_file *find_predecessor(const struct pairing *pairing, const char *path)
{
    const char *end = end_of_stem(path);
    for (const char *key = first_key(path); key; key = next_key(key)) {
        const namesakes *files = map_get_bytes(&pairing->by_stem, key, (size_t)(end - key));
        if (!files)
            continue;
        struct old_file *same_name = map_get(&pairing->by_name, key);
        return same_name ? same_name : most_alike_in_name(files, base_name(path));
    }
    return NULL;
}

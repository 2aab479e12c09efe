#include "elf/mentions.h"

#include <ctype.h>
#include <sys/param.h>

enum {
    LONGEST_PATH = 255,
    LONGEST_VERSION = 32
};

struct scan {
    struct arena *arena;
    void (*read)(struct scan *scan, struct span bytes);
    mention_list *mentions;
    text_list *paths;
    struct map seen;
    uint64_t bytes_left;
};

static bool is_path_letter(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("/._+-%${}", letter));
}

/* The NUL that ends ".so" or ".so.1.2", or NULL if the text goes on otherwise. */
static const char *end_of_suffix(const char *dot, const char *end)
{
    if (end - dot < 4 || dot[1] != 's' || dot[2] != 'o' || (dot[3] && dot[3] != '.'))
        return NULL;
    end = dot + MIN(end - dot, LONGEST_VERSION);
    for (const char *byte = dot + 3; byte < end; byte++)
        if (*byte != '.' && !isdigit((unsigned char)*byte))
            return *byte || byte[-1] == '.' ? NULL : byte;
    return NULL;
}

/* NULL if the name is put together from pieces. In %slibfoo.so the piece is taken for a folder. */
static const char *name_in(const char *path)
{
    const char *name = base_name(path), *conversion = strrchr(name, '%');
    if (conversion)
        name = conversion[1] && starts_with(conversion + 2, "lib") ? conversion + 2 : "";
    bool is_piece = !isalnum((unsigned char)*name) && *name != '_';
    return is_piece || starts_with(name, "lib.") ? NULL : name;
}

static void add_mention(struct scan *scan, const char *start, const char *end, bool is_whole)
{
    size_t length = (size_t)(end - start);
    struct mention *known = map_get_bytes(&scan->seen, start, length);
    if (known) {
        known->is_whole |= is_whole;
        return;
    }
    const char *path = arena_copy(scan->arena, start, length);
    struct mention *mention = arena_new(scan->arena, struct mention, 1);
    if (!mention)
        return;
    *mention = (struct mention){path, name_in(path), is_whole};
    map_add(scan->arena, &scan->seen, path, mention);
    if (mention->name)
        list_add(scan->arena, scan->mentions, mention);
}

static void find_libraries(struct scan *scan, struct span bytes)
{
    const char *first = (const char *)bytes.data, *end = first + bytes.size;
    for (const char *dot = first; (dot = memchr(dot, '.', (size_t)(end - dot))); dot++) {
        const char *nul = end_of_suffix(dot, end), *start = dot;
        if (!nul)
            continue;
        while (start > first && dot - start < LONGEST_PATH && is_path_letter(start[-1]))
            start--;
        if (dot - start < LONGEST_PATH)
            add_mention(scan, start, nul, start == first || !isprint((unsigned char)start[-1]));
    }
}

static const char *with_folder_of_prefix(const char *first, const char *slash)
{
    static const char *const names[] = {"share", "libexec", "lib"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i]);
        if ((size_t)(slash - first) >= length && !memcmp(slash - length, names[i], length))
            return slash - length;
    }
    return slash;
}

/* A path is a whole string or an element of a list. A pattern after its last slash is left out. */
static void find_paths(struct scan *scan, struct span bytes)
{
    const char *first = (const char *)bytes.data, *end = first + bytes.size, *stop;
    for (const char *start = first; (start = memchr(start, '/', (size_t)(end - start)));
         start = stop) {
        for (stop = start + 1; stop < end && is_path_letter(*stop) && *stop != '%';)
            stop++;
        start = with_folder_of_prefix(first, start);
        bool is_whole =
            (start == first || !isprint((unsigned char)start[-1]) || strchr(":;", start[-1])) &&
            stop < end && strchr(stop[-1] == '/' ? ":;%?" : ":;", *stop);
        if (is_whole && stop - start < LONGEST_PATH)
            list_add(scan->arena, scan->paths,
                     arena_copy(scan->arena, start, (size_t)(stop - start)));
    }
}

/* Tables that overlap must not make the file any longer to read. */
static void scan_part(struct scan *scan, const struct object *object, uint64_t offset,
                      uint64_t size)
{
    struct span bytes;
    if (size && size <= scan->bytes_left && span_slice(object->image, offset, size, &bytes)) {
        scan->bytes_left -= size;
        scan->read(scan, bytes);
    }
}

/* Code, symbols and the like make up most of a file, so only its sections of data are read. */
static bool holds_strings(const struct section *section)
{
    return section->header.sh_type == SHT_PROGBITS && section->name &&
           (starts_with(section->name, ".rodata") || same_text(section->name, ".data"));
}

static bool scan_constants(struct scan scan, struct object *object, struct eltool_error *error)
{
    scan.bytes_left = object->size;
    if (!object_read_sections(object, error))
        return false;
    list_each (section, object->sections)
        if (holds_strings(section))
            scan_part(&scan, object, section->header.sh_offset, section->header.sh_size);
    list_each (segment, object->segments)
        if (!object->sections.count && segment->p_type == PT_LOAD)
            scan_part(&scan, object, segment->p_offset, segment->p_filesz);
    return arena_held(scan.arena, object->path, error);
}

bool read_mentions(struct object *object, struct arena *arena, mention_list *mentions,
                   struct eltool_error *error)
{
    return scan_constants((struct scan){arena, find_libraries, .mentions = mentions}, object,
                          error);
}

bool read_paths_named(struct object *object, struct arena *arena, text_list *paths,
                      struct eltool_error *error)
{
    return scan_constants((struct scan){arena, find_paths, .paths = paths}, object, error);
}

/* What dpkg, apk and conda note of the packages that they have installed. */
#include "installed/catalog.h"
#include "package/formats/formats.h"

#define DPKG_FOLDER "/var/lib/dpkg/"

static void note_failure(struct catalog *catalog, const char *path,
                         const struct eltool_error *cause)
{
    if (!catalog->failure &&
        (catalog->failure = arena_new(&catalog->arena, struct eltool_error, 1)))
        (void)fail(catalog->failure, cause->status, path, "%s", cause->message);
}

/* ---- dpkg ---- */

/* Only a package that can be installed for several machines has the machine in its files' names. */
static const char *info_for(const struct root *root, struct arena *arena,
                            const struct declarations *declared, bool is_multiarch)
{
    bool has_machine = is_multiarch && declared->machines.count;
    return arena_printf(arena, "%s" DPKG_FOLDER "info/%s%s%s", root->path, declared->name,
                        has_machine ? ":" : "", has_machine ? declared->machines.items[0] : "");
}

static bool is_unpacked(const char *status)
{
    return status && !strstr(status, "not-installed") && !strstr(status, "config-files");
}

static bool read_dpkg_entry(struct catalog *catalog, field_list fields, struct eltool_error *error)
{
    struct known_package package = {&deb_format, .top = catalog->root->path,
                                    .is_in_database = true};
    const char *name = field_value(fields, "Package");
    if (!name || strchr(name, '/') || !is_unpacked(field_value(fields, "Status")))
        return true;
    if (!read_deb_fields(&(struct declaring){&package.declared, &catalog->arena, error}, fields))
        return fail(error, error->status, NULL, "%s: %s", name, error->message);
    package.info = info_for(catalog->root, &catalog->arena, &package.declared,
                            same_text(field_value(fields, "Multi-Arch"), "same"));
    add_known(catalog, package);
    return true;
}

static bool read_dpkg_status(struct catalog *catalog, const char *text, struct arena *scratch,
                             struct eltool_error *error)
{
    field_list fields = {0};
    do {
        fields.count = 0;
        if (!read_paragraph(&(struct declaring){NULL, scratch, error}, &text, &fields) ||
            !read_dpkg_entry(catalog, fields, error))
            return false;
    } while (fields.count);
    return true;
}

/* ---- apk: a line for each field, whose name is one letter ---- */

static const char *apk_key(char letter)
{
    static const char *const keys[] = {
        ['P'] = "pkgname", ['V'] = "pkgver", ['A'] = "arch", ['D'] = "depend", ['p'] = "provides"};
    return (unsigned char)letter < COUNT_OF(keys) ? keys[(unsigned char)letter] : NULL;
}

static bool read_apk_database(struct catalog *catalog, const char *text, struct arena *scratch,
                              struct eltool_error *error)
{
    const struct known_package fresh = {&apk_format, .top = catalog->root->path,
                                        .is_in_database = true};
    struct known_package package = fresh;
    struct declaring to = {&package.declared, &catalog->arena, error};
    const char *folder = "";
    text_list lines = split_lines(scratch, text);
    list_add(scratch, &lines, "");
    list_each (each, lines) {
        const char *line = *each;
        if (!*line && package.declared.name)
            add_known(catalog, package);
        if (!*line)
            package = fresh;
        else if (starts_with(line, "F:"))
            folder = line + 2;
        else if (starts_with(line, "R:"))
            list_add(to.arena, &package.files,
                     arena_printf(to.arena, "/%s%s%s", folder, *folder ? "/" : "", line + 2));
        else if (starts_with(line, "Z:Q1") && package.files.count)
            map_add(to.arena, &package.checksums, package.files.items[package.files.count - 1],
                    arena_text(to.arena, line + strlen("Z:Q1")));
        else if (line[1] == ':' && apk_key(*line) && !read_apk_field(&to, apk_key(*line), line + 2))
            return false;
    }
    return true;
}

/* ---- Any of them ---- */

typedef bool database_reader(struct catalog *catalog, const char *text, struct arena *scratch,
                             struct eltool_error *error);

static bool read_with(struct catalog *catalog, const char *path, database_reader *read)
{
    struct arena scratch = {0};
    struct eltool_error error = {0};
    const char *text = database_text(catalog->root, path, &scratch, &error);
    if (text ? !read(catalog, text, &scratch, &error) : error.status)
        note_failure(catalog, path, &error);
    catalog->arena.exhausted |= scratch.exhausted;
    arena_release(&scratch);
    return text;
}

void read_database(struct catalog *catalog)
{
    const char *top = catalog->root->path;
    if (!catalog->is_read &&
        !read_with(catalog, arena_join(&catalog->arena, top, "", DPKG_FOLDER "status"),
                   read_dpkg_status))
        read_with(catalog, arena_join(&catalog->arena, top, "", APK_DATABASE), read_apk_database);
    catalog->is_read = true;
}

static bool read_conda_entry(struct catalog *catalog, const char *text, struct arena *scratch,
                             struct eltool_error *error)
{
    struct known_package package = {.format = &conda_format};
    (void)scratch;
    return read_conda_record(&(struct declaring){&package.declared, &catalog->arena, error}, text,
                             &package.files) &&
           (!package.declared.name || add_known(catalog, package));
}

bool is_conda_environment(const struct root *root, const char *folder)
{
    struct arena scratch = {0};
    struct found found;
    bool is_there = !root_find_typed(root, arena_join(&scratch, folder, "/", "conda-meta"), &found);
    arena_release(&scratch);
    return is_there;
}

void read_conda_environment(struct catalog *catalog, const char *folder)
{
    struct arena *arena = &catalog->arena;
    const char *records = arena_join(arena, folder, "/", "conda-meta");
    text_list names = root_names(catalog->root, arena, records, "*.json");
    size_t first = catalog->all.count;
    list_each (name, names)
        read_with(catalog, arena_join(arena, records, "/", *name), read_conda_entry);
    for (size_t i = first; i < catalog->all.count; i++)
        catalog->all.items[i]->top = folder;
}

text_list files_of_installed_release(const struct root *root, const struct package *package,
                                     struct arena *arena)
{
    const struct declarations *declared = &package->declared;
    struct catalog catalog = {.root = root};
    text_list files = {0};
    if (!declared->name || strchr(declared->name, '/'))
        return files;
    for (int is_multiarch = 0; package->format == &deb_format && !files.count && is_multiarch <= 1;
         is_multiarch++)
        files = files_in(
            &catalog,
            &(struct known_package){.info = info_for(root, arena, declared, is_multiarch)}, arena);
    if (package->format == &apk_format)
        read_with(&catalog, arena_join(arena, root->path, "", APK_DATABASE), read_apk_database);
    known_list releases = packages_called(&catalog, declared->name);
    list_each (release, releases)
        list_each (file, (*release)->files)
            if (same_text((*release)->declared.name, declared->name))
                list_add(arena, &files, arena_text(arena, *file));
    arena->exhausted |= catalog.arena.exhausted;
    arena_release(&catalog.arena);
    return files;
}

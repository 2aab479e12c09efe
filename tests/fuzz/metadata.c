/* What packages and databases say of packages. The first byte chooses the parser. */
#include <sys/stat.h>

#include "fuzz.h"
#include "installed/catalog.h"
#include "package/formats/formats.h"

static void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
}

static void use_declarations(const struct declarations *declared, version_order *compare)
{
    touch(declared->name);
    list_each (dependency, declared->dependencies)
        list_each (choice, dependency->choices)
            is_within_bounds(compare, choice, declared->version);
}

/* The order of two versions must be the reverse of that of the two the other way round. */
static void compare_lines(const char *text, struct arena *arena)
{
    static version_order *const orders[] = {compare_as_dpkg, compare_as_rpm, compare_as_apk,
                                            compare_as_conda};
    text_list lines = split_lines(arena, text);
    for (size_t i = 0; lines.count > 1 && i < COUNT_OF(orders); i++) {
        int forth = orders[i](lines.items[0], lines.items[1]),
            back = orders[i](lines.items[1], lines.items[0]);
        if ((forth < 0) != (back > 0) || !forth != !back ||
            orders[i](lines.items[0], lines.items[0]))
            abort();
    }
}

static void read_as_database(const char *path, const char *text, struct arena *arena)
{
    static const char *const folders[] = {
        "root",     "root/var",     "root/var/lib",   "root/var/lib/dpkg",
        "root/lib", "root/lib/apk", "root/lib/apk/db"};
    struct eltool_error error;
    struct root root;
    struct catalog catalog = {.root = &root};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        mkdir(folders[i], S_IRWXU);
    write_text(path, text);
    if (root_open(&root, arena, "root", &(struct package_options){0}, &error)) {
        read_database(&catalog);
        owners_of(&catalog, "libx.so.1");
    }
    list_each (package, catalog.all)
        use_declarations(&(*package)->declared, (*package)->format->compare_versions);
    root_close(&root);
    arena_release(&catalog.arena);
    unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct eltool_error error;
    struct known_package package = {0};
    const char *text = arena_copy(&arena, (const char *)data + !!size, size - !!size);
    int kind = size ? *data : 0;
    if (kind == 'd')
        read_as_database("root/var/lib/dpkg/status", text, &arena);
    if (kind == 'a')
        read_as_database("root/lib/apk/db/installed", text, &arena);
    if (kind == 'c' && read_conda_record(&(struct declaring){&package.declared, &arena, &error},
                                         text, &package.files))
        use_declarations(&package.declared, compare_as_conda);
    if (kind == 'v')
        compare_lines(text, &arena);
    package.declared.symbols = package.declared.shlibs = text;
    if (kind == 's')
        touch(terms_of(NULL, &package, "libx.so.1", &arena).least_version);
    arena_release(&arena);
    return 0;
}

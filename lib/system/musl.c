/* What is compiled into a musl loader, and what it reads at its start. */
#include <errno.h>
#include <stdlib.h>

#include "system/folders.h"

/* 10203 stands for 1.2.3. */
enum {
    ASSUMED_RELEASE = 10205
};

bool is_musl_loader(const struct loader *loader)
{
    static const char banner[] = "musl libc (";
    return starts_with(base_name(loader->name), "ld-musl-") ||
           loader_find(loader, banner, strlen(banner), NULL);
}

/* The release is a string of its own among the constants. */
static unsigned read_release(const struct loader *loader)
{
    for (unsigned minor = 1; minor <= 4; minor++) {
        const char start[] = {'\0', '1', '.', (char)('0' + minor), '.'};
        const char *found = loader_find(loader, start, sizeof start, NULL);
        if (found)
            return 10000 + 100 * minor + (unsigned)strtoul(found + sizeof start, NULL, 10);
    }
    return ASSUMED_RELEASE;
}

/* PREFIX/lib/ld-musl-ARCH.so.1 reads PREFIX/etc/ld-musl-ARCH.path. */
static void read_folders(struct loader *loader)
{
    struct arena *arena = &loader->target->known.arena;
    const char *name = loader->name, *folders;
    const char *folder =
        arena_copy(arena, name, *name == '/' ? (size_t)(base_name(name) - name) - 1 : 0);
    int prefix = *folder ? (int)(base_name(folder) - folder) - 1 : 0;
    loader->defaults_name =
        arena_printf(arena, "%.*s/etc/ld-musl-%s.path", prefix, folder,
                     loader->machine->musl_name ? loader->machine->musl_name : "");
    if (target_text(loader->target, loader->defaults_name, &folders) == ENOENT)
        folders = "/lib:/usr/local/lib:/usr/lib";
    add_default_folders(loader, folders, ":\n");
}

static struct traits traits_of(unsigned release, const struct machine *machine)
{
    return (struct traits){
        .libc_name = "musl",
        .preload_separators = " \t\n\v\f\r:",
        .skips_empty_elements = true,
        .knows_only_origin = true,
        .libc_family = "libc.so",
        .libc_companions = "",
        .loader_names = "/lib/ld-musl-*.so.1 ld-musl-*.so.1 libc.musl-*",
        .applies_relr = release >= 10204,
        .applies_rel = true,
        .adds_to_slots = true,
        .renames_large_file_functions = release >= 10204,
        .applies_plt_first = true,
        .biases_absolute_symbols = true,
        .calls_init_and_fini = !machine->musl_skips_init,
    };
}

void read_musl_loader(struct loader *loader)
{
    loader->libc = LIBC_MUSL;
    unsigned release = read_release(loader);
    loader->traits = traits_of(release, loader->machine);
    loader->traits.release =
        arena_printf(&loader->target->known.arena, "1.%u.%u", release / 100 % 100, release % 100);
    read_folders(loader);
}

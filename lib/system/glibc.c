/* What is compiled into a glibc loader, read from the constants in its file. */
#include <stdlib.h>
#include <sys/param.h>

#include "system/folders.h"

enum {
    OLDEST_RELEASE = 17,
    ASSUMED_RELEASE = 36,
    OPTIONAL_STATIC_TLS = 512,
    CENTOS_7_SPARE_STATIC_TLS = 1696,
    RSEQ_AREA = 32
};

bool is_glibc_loader(const struct loader *loader)
{
    const struct object *object = loader_object(loader);
    for (size_t i = 0; object && i < object->versions.defined.count; i++)
        if (same_version_family(object->versions.defined.items[i].name, "GLIBC_2"))
            return true;
    return false;
}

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
    return *found == '/' ? arena_text(&loader->target->known.arena, found) : usual;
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
            /* The bytes before the list need not end with a NUL. */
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
    const char *first = arena_text(&loader->target->known.arena, folder);
    if (!first || !is_system_folder(first)) {
        bool wide = starts_with(loader->machine->glibc_interpreter, "/lib64/");
        add_default_folders(loader, wide ? "/lib64:/usr/lib64" : "/lib:/usr/lib", ":");
        loader->lib_token = wide ? "lib64" : "lib";
        return;
    }
    loader->lib_token = find_lib_token(loader, first);
    const char *end = (const char *)strings.data + strings.size;
    /* The compiler may have stored the list twice in a row. */
    do {
        add_default_folders(loader, folder, "");
        folder += strlen(folder) + 1;
    } while (folder < end && is_system_folder(folder) && !same_text(folder, first));
}

static unsigned release_of_libc(struct loader *loader, const char *folder)
{
    const struct object *libc = libc_in(loader, folder);
    if (!libc)
        return 0;
    const char *newest = newest_version(libc, "GLIBC_2");
    return newest && starts_with(newest, "GLIBC_2.") ? (unsigned)strtoul(newest + 8, NULL, 10) : 0;
}

/* The loader has stated its release since 2.33. Before that, libc's newest version is as good. */
static unsigned read_release(struct loader *loader)
{
    static const char banner[] = " release version 2.";
    const char *found = loader_find(loader, banner, strlen(banner), NULL);
    if (found)
        return (unsigned)strtoul(found + strlen(banner), NULL, 10);
    if (!loader_object(loader))
        return ASSUMED_RELEASE;
    const char *path = loader->file.path;
    unsigned release = release_of_libc(
        loader, arena_copy(&loader->target->known.arena, path, (size_t)(base_name(path) - path)));
    for (size_t i = 0; !release && i < loader->defaults.count; i++)
        release = release_of_libc(loader, loader->defaults.items[i]->path);
    return release ? release : OLDEST_RELEASE;
}

static bool holds(const struct loader *loader, const char *text)
{
    return loader_find(loader, text, strlen(text), NULL);
}

/* Distributions backport, so an older loader is asked for a string that came with the feature. */
static bool has_since(const struct loader *loader, unsigned release, unsigned first,
                      const char *text)
{
    return release >= first || holds(loader, text);
}

/* The machines whose ABI has relocations without addends. */
static bool applies_rel(const struct machine *machine)
{
    return machine->number == EM_386 || machine->number == EM_ARM || machine->number == EM_MIPS;
}

static struct traits lasting_traits(const struct machine *machine)
{
    return (struct traits){
        .libc_name = "glibc",
        .preload_separators = " :",
        .loads_filters = true,
        .matches_vdso_by_name = true,
        .dlopen_follows_caller = true,
        .libc_family = "libc.so.6 libm.so.6 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1",
        .libc_companions = "libresolv.so.2 libanl.so.1 libmvec.so.1 libnsl.so.1 libthread_db.so.1 "
                           "libBrokenLocale.so.1 libc_malloc_debug.so.0 libnss_files.so.2 "
                           "libnss_dns.so.2 libnss_compat.so.2 libnss_hesiod.so.2",
        .libc_opens_parts = true,
        .checks_versions = true,
        .demands_relr_version = true,
        .binds_lazily = true,
        .binds_hidden_locally = true,
        .honours_symbolic = true,
        .honours_protected = true,
        .has_unique_symbols = true,
        .has_ifunc = true,
        .applies_rel = applies_rel(machine),
        .defers_irelative = machine->irelative_last,
        .biases_symbol_zero = true,
        .copies_smaller_size = true,
        .has_ppc64_optimisations = machine->number == EM_PPC64,
        .honours_initfirst = true,
        .calls_preinit = true,
        .calls_init_and_fini = !machine->glibc_skips_init,
        .can_run_copies = true,
    };
}

/* `release` is 36 for glibc 2.36. These traits leave no mark in the loader's file. */
static void add_traits_of_release(struct traits *traits, unsigned release,
                                  const struct machine *machine)
{
    traits->has_legacy_subfolders = release < 37;
    traits->knows_z17 = release >= 42;
    traits->detects_x86_platform = release >= 26;
    traits->loses_top_folder = release < 38;
    traits->stops_at_file_in_path = release < 39;
    traits->has_builtin_services = release >= 34;
    traits->prefers_exact_version = release >= 42;
    /* The fix of 2.36 went into the branches of 2.33 and later. */
    traits->adds_to_slots = release < 33;
    traits->biases_absolute_symbols = release < 28;
    traits->aligns_to_segments = release >= 35;
    traits->leaves_program_in_place = release >= 35 && release < 39;
    traits->relocates_libc_first = release >= 39;
    traits->least_tls_alignment =
        release < 26 ? MIN(machine->tls_alignment, 32) : machine->tls_alignment;
}

static void add_traits_of_file(struct traits *traits, unsigned release, const struct loader *loader)
{
    bool is_x86 = loader->machine->number == EM_X86_64 || loader->machine->number == EM_386;
    traits->has_hwcaps = has_since(loader, release, 33, "glibc-hwcaps");
    traits->refuses_pie_as_library = has_since(loader, release, 30, "position-independent");
    traits->checks_isa_level = has_since(loader, release, 33, "ISA level is lower");
    traits->refuses_early_ifunc = is_x86 && has_since(loader, release, 33, "unsatisfiable");
    traits->guards_protected_symbols = has_since(loader, release, 35, "INDIRECT_EXTERN_ACCESS");
    traits->sorts_depth_first = has_since(loader, release, 35, "dynamic_sort");
    traits->spreads_nodelete = !has_since(loader, release, 31, "as NODELETE");
    traits->applies_relr = has_since(loader, release, 36, "DT_RELR without");
    traits->stops_at_version_source = release < 30 && holds(loader, "with link time reference");
    traits->checks_segment_alignment = release < 35 && holds(loader, "not properly aligned");
    bool has_option = has_since(loader, release, 32, "optional_static_tls");
    traits->optional_static_tls = has_option ? OPTIONAL_STATIC_TLS : UINT64_MAX;
    /* No release before 2.39 has these strings, and a search in vain reads all of the file. */
    traits->refuses_late_executable_stack =
        release >= 39 && has_since(loader, release, 41, "executable stack is not allowed");
    traits->rseq_area =
        release >= 39 && has_since(loader, release, 41, "RSEQ_FEATURE_SIZE") ? RSEQ_AREA : 0;
}

/* CentOS 7 builds its loader without assertions, and Debian's folders come with its patches. */
static void add_traits_of_build(struct traits *traits, unsigned release,
                                const struct loader *loader)
{
    bool asserts = release >= 28 || holds(loader, "version->filename == ");
    traits->aborts_on_lost_versions = asserts && release < 41;
    traits->refuses_own_search_path = asserts;
    traits->spare_static_tls =
        asserts || release > OLDEST_RELEASE ? USUAL_SPARE_STATIC_TLS : CENTOS_7_SPARE_STATIC_TLS;
    traits->tests_machine_first = strchr(loader->lib_token, '/');
}

static void read_traits(struct loader *loader)
{
    struct traits *traits = &loader->traits;
    unsigned release = read_release(loader);
    *traits = lasting_traits(loader->machine);
    traits->release = arena_printf(&loader->target->known.arena, "2.%u", release);
    add_traits_of_release(traits, release, loader->machine);
    add_traits_of_file(traits, release, loader);
    add_traits_of_build(traits, release, loader);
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

static void read_cache(struct loader *loader)
{
    struct span cache;
    loader->cache_name = configuration_file(loader, "/etc/ld.so.cache");
    target_map(loader->target, loader->cache_name, &cache);
    ldcache_open(&loader->cache, cache, loader->swapped);
    loader->wish.flags = loader->machine->cache_flags;
    if (!ldcache_has_capabilities(&loader->cache))
        return;
    const struct processor *processor = loader_processor(loader);
    loader->wish.isa_level = (unsigned)(processor->level - loader->machine->levels);
    loader->wish.hwcaps = processor->hwcaps;
    list_each (name, processor->legacy_names)
        loader->wish.legacy_bits |= legacy_bit(*name);
}

static void read_preloads(struct loader *loader)
{
    struct arena *arena = &loader->target->known.arena;
    const char *text;
    loader->preloads_name = configuration_file(loader, "/etc/ld.so.preload");
    target_text(loader->target, loader->preloads_name, &text);
    text_list lines = split_text(arena, text, "\n", false);
    list_each (line, lines) {
        text_list names =
            split_text(arena, arena_copy(arena, *line, strcspn(*line, "#")), ": \t", false);
        list_each (name, names)
            list_add(arena, &loader->preloads, *name);
    }
}

void read_glibc_loader(struct loader *loader)
{
    loader->libc = LIBC_GLIBC;
    read_folders(loader);
    read_traits(loader);
    read_preloads(loader);
    read_cache(loader);
}

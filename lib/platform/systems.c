/* Whether a file is for the system that its package declares. */
#include "platform/platform.h"

#define OTHER_SYSTEMS "android bsd dragonfly sunos solaris illumos ohos openharmony"

static const char *other_system_of(const struct object *object)
{
    switch (object->header.e_ident[EI_OSABI]) {
    case ELFOSABI_FREEBSD:
        return "FreeBSD";
    case ELFOSABI_NETBSD:
        return "NetBSD";
    case ELFOSABI_OPENBSD:
        return "OpenBSD";
    case ELFOSABI_SOLARIS:
        return "Solaris";
    case ELFOSABI_STANDALONE:
        return "no operating system";
    default:
        break;
    }
    /* Android's older tools write no note. */
    bool is_android =
        object_needs_prefix(object, "libandroid.so") ||
        (object_needs_prefix(object, "liblog.so") && !object_needs_prefix(object, "libc.so.6")) ||
        (object->interpreter && starts_with(object->interpreter, "/system/bin/linker"));
    return object->notes.system || !is_android ? object->notes.system : "Android";
}

/* NULL if the file does not show it. */
static const char *libc_of(const struct object *object)
{
    list_each (need, object->dynamic.needs) {
        if (starts_with(need->value, "libc.so.6"))
            return "glibc";
        if (is_word_of("libc.so libc.musl-*", need->value))
            return "musl";
    }
    return NULL;
}

static bool has_any(struct arena *arena, const char *text, const char *words)
{
    text_list list = split_text(arena, words, " ", false);
    list_each (word, list)
        if (strcasestr(text, *word))
            return true;
    return false;
}

/* prebuildify and its kin load the file under prebuilds/SYSTEM-MACHINE/ whose name fits. */
static struct fit fit_of_prebuild(const char *place, const struct object *object,
                                  struct arena *arena)
{
    const char *folder = arena_copy(arena, place, strcspn(place, "/")), *libc = libc_of(object);
    const char *claim = arena_join(arena, "its folder is ", "", folder),
               *other = other_system_of(object);
    if (!strstr(folder, "linux") || has_any(arena, folder, OTHER_SYSTEMS))
        return (struct fit){.built_for =
                                other || !has_any(arena, folder, OTHER_SYSTEMS) ? other : folder};
    if (other)
        return (struct fit){other, claim, .is_certain = true};
    if (machine_named_in(folder, object->machine) == NAMES_ANOTHER_MACHINE)
        return (struct fit){object->machine->name, claim, .is_certain = true};
    if (libc && strstr(place, same_text(libc, "musl") ? "glibc" : "musl"))
        return (struct fit){libc, arena_join(arena, "it lies at prebuilds/", "", place),
                            .is_certain = true};
    return (struct fit){0};
}

typedef bool word_test(const char *word, const void *subject);

/* As with npm, a list of nothing but words after ! allows all that it does not name. */
static bool is_allowed_by(text_list words, word_test *applies, const void *subject)
{
    bool is_listed = false, has_plain_word = false;
    list_each (word, words) {
        if (**word == '!' && applies(*word + 1, subject))
            return false;
        has_plain_word |= **word != '!';
        is_listed |= **word != '!' && applies(*word, subject);
    }
    return is_listed || !has_plain_word;
}

static bool is_that_word(const char *word, const void *name)
{
    return same_text(word, name);
}

static bool names_that_machine(const char *word, const void *machine)
{
    return machine_named_in(word, machine) == NAMES_THIS_MACHINE;
}

static bool has_machine(const struct package_format *format, text_list names,
                        const struct machine *machine)
{
    list_each (name, names)
        if ((**name != '!' && !machine_named_in(*name, NULL)) ||
            (format->installation == LAID_OVER_TARGET && can_run_beside(machine, *name)))
            return true;
    return is_allowed_by(names, names_that_machine, machine);
}

static const char *claim_of(struct arena *arena, text_list words)
{
    return arena_join(arena, "the package is for", " ", join_texts(arena, words, words.count));
}

/* A path that names the file's own system shows that the file is there on purpose. */
static struct fit fit_in_package(const struct known_package *package, const char *path,
                                 const struct object *object, struct arena *arena)
{
    const struct declarations *declared = &package->declared;
    const char *machine = object->machine->name, *libc = libc_of(object),
               *other = other_system_of(object);
    bool names_machine = machine_named_in(path, object->machine) == NAMES_THIS_MACHINE;
    bool is_program = object->kind != ELTOOL_KIND_LIBRARY && is_word_of("*/bin/* */sbin/*", path);
    bool is_for_linux = is_allowed_by(declared->systems, is_that_word, "linux");
    bool may_hold_others =
        package->format->reaches_dependencies_by_path || has_any(arena, path, OTHER_SYSTEMS);
    if (other && is_for_linux && !may_hold_others)
        return (struct fit){other, .claim = "the package is for Linux"};
    if (other)
        return (struct fit){.built_for = other};
    if (!is_for_linux &&
        has_any(arena, join_texts(arena, declared->systems, SIZE_MAX), OTHER_SYSTEMS))
        return (struct fit){.built_for = "Linux"};
    if (!is_for_linux)
        return (struct fit){"Linux", .claim = claim_of(arena, declared->systems)};
    if (!has_machine(package->format, declared->machines, object->machine))
        return (struct fit){machine, claim_of(arena, declared->machines),
                            is_program && !names_machine, .may_be_meant = names_machine};
    if (libc && !is_allowed_by(declared->libcs, is_that_word, libc))
        return (struct fit){libc, .claim = claim_of(arena, declared->libcs),
                            .may_be_meant = strstr(path, libc)};
    if (libc && package->format->libc_name && !same_text(libc, package->format->libc_name) &&
        strstr(path, libc))
        return (struct fit){.built_for = libc};
    if (declared->is_for_any_machine && libc && !names_machine)
        return (struct fit){.claim = "the package is for any machine"};
    return (struct fit){0};
}

/* A program for Linux has some mark of a C library or of Go, or at least guards its stack. */
bool is_firmware(const char *path, const struct object *object, mode_t mode)
{
    const Elf64_Phdr *stack = object_segment(object, PT_GNU_STACK);
    if (object->interpreter || object->dynamic.needs.count || object->notes.has_abi_tag ||
        object->notes.go || object_segment(object, PT_TLS))
        return false;
    if (!object->machine)
        return true;
    bool guards_stack = stack && !(stack->p_flags & PF_X);
    bool can_be_run = mode & (S_IXUSR | S_IXGRP | S_IXOTH) && is_native_machine(object->machine);
    return !object->dynamic.present && !guards_stack &&
           (!can_be_run || is_word_of("*/share/* */firmware/* */boot/*", path));
}

bool is_in_android_package(const char *path)
{
    return is_word_of("*.apk/lib/*/* *.aar/jni/*/* *.aab/*/lib/*/*", path) &&
           is_word_of("*/arm64-v8a/* */armeabi*/* */x86/* */x86_64/* */riscv64/*", path);
}

struct fit fit_of_file(const struct platform *platform, const char *path,
                       const struct object *object, struct arena *arena)
{
    const struct known_package *package =
        platform->dependencies ? &platform->dependencies->own : NULL;
    const char *prebuild = package ? strstr(path, "/prebuilds/") : NULL;
    /* The programs of an initramfs may have klibc, whose one file is no loader. */
    if (is_word_of("*/klibc-*.so", object->interpreter))
        return (struct fit){.built_for = "klibc"};
    if (!package || !object->machine)
        return (struct fit){.built_for = other_system_of(object)};
    if (prebuild && package->format->kind == ELTOOL_PACKAGE_NPM &&
        strchr(prebuild + strlen("/prebuilds/"), '-'))
        return fit_of_prebuild(prebuild + strlen("/prebuilds/"), object, arena);
    return fit_in_package(package, path, object, arena);
}

/* Red Hat's family is built for v2 from release 9 on, and for v3 from release 10. */
unsigned declared_cpu_level(const struct platform *platform)
{
    static const struct {
        const char *machines, *releases, *dependencies;
    } levels[] = {
        {"x86_64_v2 amd64v2", "*.el9* *.amzn2023*", "x86-64-v2-support sse4.[12]-support"},
        {"x86_64_v3 amd64v3", "*.el1[0-9]*", "x86-64-v3-support"},
        {"x86_64_v4 amd64v4", NULL, "x86-64-v4-support"}};
    if (!platform->dependencies)
        return 1;
    const struct declarations *declared = &platform->dependencies->own.declared;
    unsigned level = 1;
    for (unsigned i = 0; i < COUNT_OF(levels); i++) {
        bool is_declared = is_word_of(levels[i].releases, declared->version);
        list_each (machine, declared->machines)
            is_declared |= is_word_of(levels[i].machines, *machine);
        list_each (dependency, declared->dependencies) {
            list_each (choice, dependency->choices) {
                const char *bound = choice->bounds.count ? choice->bounds.items[0].version : NULL;
                is_declared |= is_word_of(levels[i].dependencies, choice->name) ||
                               (same_text(choice->name, "_x86_64-microarch-level") && bound &&
                                (unsigned)*bound == '2' + i);
            }
        }
        level = is_declared ? i + 2 : level;
    }
    return level;
}

/* Looking for what was probably meant by a symbol that nothing defines. */
#include <ctype.h>
#include <stdlib.h>

#include "elf/linkage.h"
#include "explain/symbols.h"
#include "process/lookup.h"

enum {
    MOST_NAMES_READ = 10000000, /* for one process */
    BYTES_FOR_A_NAME = 64,      /* a longer name counts as several */
    LONGEST_NAME = 4096
};

typedef bool twin_test(const char *export, const char *wanted);

/* No comparison goes beyond the length of the missing name. */
static bool may_read(const struct absence *absence, const struct symbols *symbols)
{
    uint64_t weight = 1 + strnlen(absence->name, LONGEST_NAME) / BYTES_FOR_A_NAME;
    return strnlen(absence->name, LONGEST_NAME) < LONGEST_NAME &&
           (absence->process->names_read += symbols->count * weight) <= MOST_NAMES_READ;
}

static struct definition find_twin(const struct absence *absence, twin_test *is_twin,
                                   const char *wanted)
{
    list_each (module, absence->process->modules) {
        const struct symbols *symbols = (*module)->object->symbols;
        if (*module == absence->user || !is_in_scopes(absence->user->load, *module) ||
            !may_read(absence, symbols))
            continue;
        for (uint32_t i = 1; i < symbols->count; i++)
            if (export_name(symbols, i) && is_twin(symbol_name(symbols, i), wanted))
                return (struct definition){*module, i};
    }
    return (struct definition){0};
}

static const char *name_of_twin(struct definition twin)
{
    return symbol_name(twin.module->object->symbols, twin.index);
}

static bool is_exported_nearby(const struct absence *absence)
{
    list_each (module, absence->process->modules)
        if (object_exports((*module)->object, absence->name, &absence->process->arena))
            return true;
    return false;
}

struct explanation find_other_version(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    struct definition twin = is_exported_nearby(absence)
                                 ? find_twin(absence, same_text, absence->name)
                                 : (struct definition){0};
    const char *version =
        twin.module ? symbol_version_name(twin.module->object->symbols, twin.index) : NULL;
    if (!version)
        return (struct explanation){0};
    if (absence->version && same_text(version, absence->version->name))
        return (struct explanation){say(process,
                                        "has moved to %s, and this loader does not follow it",
                                        twin.module->public.path),
                                    "link it again with the libraries as they are now", NULL};
    return (struct explanation){
        say(process, "%s has only with the version %s", twin.module->public.path, version),
        "link it again with that library, or ship the one that it was linked with", twin.module};
}

/* The length of the 4fail at the start of a mangled name's text, or 0. */
static size_t identifier_length(const char *text)
{
    char *end;
    unsigned long length = isdigit((unsigned char)*text) ? strtoul(text, &end, 10) : 0;
    return length && length < LONGEST_NAME && strnlen(end, length) == length
               ? (size_t)(end - text) + length
               : 0;
}

struct explanation find_other_linkage(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    const char *name = absence->name;
    size_t length = starts_with(name, "_Z") ? identifier_length(name + 2) : 0;
    struct definition twin = {0};
    if (length) {
        size_t digits = strspn(name + 2, "0123456789");
        twin = find_twin(absence, same_text,
                         arena_copy(&process->arena, name + 2 + digits, length - digits));
    } else if (!starts_with(name, "_Z")) {
        twin = find_twin(absence, starts_with, say(process, "_Z%zu%s", strlen(name), name));
    }
    /* A function of C++ may well be called error or index. */
    if (!twin.module || is_of_libc_family(process->traits, twin.module->object->dynamic.soname))
        return (struct explanation){0};
    return (struct explanation){say(process, "%s has only with the linkage of %s, as %s",
                                    twin.module->public.path, length ? "C" : "C++",
                                    name_of_twin(twin)),
                                "declare it extern \"C\" for both", twin.module};
}

/* Whether two mangled names are alike up to their parameters, but for the tag of the new ABI. */
static bool name_one_function(const char *a, const char *b)
{
    static const char tag[] = "B5cxx11";
    size_t start = 2 + strspn(a + 2, "NK");
    bool is_nested = start > 2;
    /* An identifier takes two bytes or more, and an operator has a code of two small letters. */
    if (strncmp(a, b, start + 2) != 0)
        return false;
    if (!identifier_length(a + start))
        return islower((unsigned char)a[start]);
    for (a += start, b += start;;) {
        size_t length = identifier_length(a);
        if (!length)
            return strncmp(a, b, *a == 'E' ? 1 : 2) == 0;
        if (strncmp(a, b, length) != 0)
            return false;
        a += length + (starts_with(a + length, tag) ? strlen(tag) : 0);
        b += length + (starts_with(b + length, tag) ? strlen(tag) : 0);
        if (!is_nested)
            return true;
    }
}

static bool has_new_strings(const char *name)
{
    return memmem(name, strnlen(name, LONGEST_NAME), "cxx11", strlen("cxx11"));
}

/* Ss is the old std::string, and Sb its template. The same letters in an identifier are not. */
static bool has_old_strings(const char *name)
{
    for (const char *end = name + strnlen(name, LONGEST_NAME); name < end;) {
        if (starts_with(name, "Ss") || starts_with(name, "Sb") || starts_with(name, "St4list"))
            return true;
        name += identifier_length(name) ? identifier_length(name) : 1;
    }
    return false;
}

/* A name does not show the type that is returned, except by the tag. */
static bool is_string_twin(const char *export, const char *wanted)
{
    if (!starts_with(export, "_Z") || !name_one_function(wanted, export) ||
        has_new_strings(export) == has_new_strings(wanted))
        return false;
    const char *older = has_new_strings(export) ? wanted : export;
    const char *newer = older == wanted ? export : wanted;
    return has_old_strings(older) ||
           memmem(newer, strnlen(newer, LONGEST_NAME), "B5cxx11", strlen("B5cxx11"));
}

struct explanation find_other_string_abi(const struct absence *absence)
{
    struct definition twin = starts_with(absence->name, "_Z")
                                 ? find_twin(absence, is_string_twin, absence->name)
                                 : (struct definition){0};
    if (!twin.module)
        return (struct explanation){0};
    struct eltool_process *process = absence->process;
    bool is_new = has_new_strings(name_of_twin(twin));
    return (struct explanation){
        say(process, "%s has only for the %s std::string", twin.module->public.path,
            is_new ? "new" : "old"),
        say(process, "compile it with -D_GLIBCXX_USE_CXX11_ABI=%d, as that library is", is_new),
        NULL};
}

static bool hides(const struct absence *absence, struct module *module)
{
    struct eltool_process *process = absence->process;
    struct eltool_error error = {0};
    struct symbols symbols;
    if (module == absence->user || process->names_read > MOST_NAMES_READ)
        return false;
    const struct section *table = object_read_sections(module->object, &error)
                                      ? section_of_type(module->object, SHT_SYMTAB)
                                      : NULL;
    if (!table || !section_symbols(module->object, table, &symbols, &error) ||
        !may_read(absence, &symbols)) {
        keep_lack_of_memory(&process->arena, &error);
        return false;
    }
    for (size_t i = 1; i < symbols.count; i++)
        if (symbols.entries[i].st_shndx != SHN_UNDEF && symbol_has_name(&symbols, i) &&
            same_text(symbol_name(&symbols, i), absence->name))
            return !object_exports(module->object, absence->name, &process->arena);
    return false;
}

/* Only a file that is not stripped shows its hidden symbols. */
struct explanation find_hidden_twin(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    struct module *program = process->program;
    list_each (library, absence->user->dependencies)
        if (hides(absence, *library))
            return (struct explanation){
                say(process, "%s defines but keeps hidden", (*library)->public.path),
                "export it there: give it default visibility, and name it in the version script",
                *library};
    if (!hides(absence, program))
        return (struct explanation){0};
    return (struct explanation){
        say(process, "%s defines but does not export", program->public.path),
        "link that program with -rdynamic, and give the symbol default visibility", program};
}

static size_t longest_common_start(const struct absence *absence, const struct module *module)
{
    const struct symbols *symbols = module->object->symbols;
    const char *name = absence->name;
    size_t longest = 0;
    if (!may_read(absence, symbols))
        return 0;
    for (uint32_t i = 1; i < symbols->count; i++) {
        const char *export = export_name(symbols, i);
        size_t length = 0;
        while (export && length < LONGEST_NAME && name[length] && name[length] == export[length])
            length++;
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* C libraries put a prefix such as g_ before their names. */
struct explanation find_likely_library(const struct absence *absence)
{
    struct eltool_process *process = absence->process;
    const char *name = absence->name;
    size_t word = strspn(name, LOWER_CASE); /* as in xmlParseFile */
    size_t prefix = word > 2 && isupper((unsigned char)name[word]) ? word : strcspn(name, "_") + 1;
    size_t best = prefix;
    const struct module *likely = NULL;
    if (prefix == 1 || !name[prefix - 1])
        return (struct explanation){0};
    if (process->program != absence->user &&
        longest_common_start(absence, process->program) >= prefix)
        return (struct explanation){0};
    list_each (library, absence->user->dependencies) {
        bool is_libc = is_of_libc_family(process->traits, (*library)->object->dynamic.soname);
        size_t length = is_libc ? 0 : longest_common_start(absence, *library);
        if (length > best || (length == best && !likely)) {
            best = length;
            likely = *library;
        }
    }
    if (!likely)
        return (struct explanation){0};
    return (struct explanation){
        say(process, "nothing defines, although %s has other names that start with %.*s",
            likely->public.path, (int)prefix, name),
        "that library is probably too old: ship the one that it was built with", likely};
}

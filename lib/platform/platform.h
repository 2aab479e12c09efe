/*
 * What an artifact may count on besides its own files. Options, profiles, tags, declared
 * dependencies and well-known hosts all feed the one platform, and whoever asks is not told where
 * an answer came from.
 */
#ifndef PLATFORM_PLATFORM_H
#define PLATFORM_PLATFORM_H

#include "hardware/gpus.h"
#include "platform/conventions.h"
#include "platform/dependencies.h"
#include "platform/exports.h"
#include "platform/profiles.h"

/* A copy shares its lists with the original, so it may add only to a list that is empty. */
struct platform {
    text_list hosts;                               /* of every plugin */
    text_list likely_hosts;                        /* of a library that shows no better host */
    text_list provided, provided_symbols, allowed; /* globs */
    text_list ceilings;
    uint64_t page_size;
    capability_list gpus;
    unsigned cuda_driver; /* its branch, or 0 */
    bool has_libc;        /* whichever C library and loader a file asks for */

    /* What --profile says, or else the tags of a wheel. */
    struct tags {
        profile_list profiles; /* at most one for each C library */
        text_list machines;
        const char *unknown; /* a tag for Linux whose promises are not known */
    } tags;
    struct pythons pythons;
    struct dependencies
        *dependencies;    /* NULL unless the artifact is a package that declares them */
    bool names_a_machine; /* an archive does, in its file name */

    bool counts_on_others; /* a snap does, on snaps that are not here */
    /* Of the file in hand. */
    const struct convention *absent_host;
    const struct map
        *shipped; /* the names of the libraries that no other system is asked for; or NULL */
    struct python module_for; /* the release that its name is for, if any */
    bool is_plugin, has_no_host;
    bool lacks_program;          /* its host is a library, whose program may have more symbols */
    bool leads_to_dependency;    /* a search path does */
    bool is_for_another_machine; /* than this, by its path in an archive */
};

/* Whatever the target that is here has installed. */
enum answer platform_has_library(const struct platform *platform, const struct loader *loader,
                                 const char *name);
/* Whether the library is absent, and nothing is known of its symbols. */
bool platform_hides_symbols(const struct platform *platform, const struct loader *loader,
                            const char *name);
/* Whether this machine's copy of a library may be older than the target's. */
bool platform_may_be_newer(const struct platform *platform, const struct loader *loader,
                           const char *name);
/* Whether the target has its own build of a library, in place of any that is found here. */
bool platform_provides(const struct platform *platform, const char *library);
/* False if the platform lists all the libraries that may be needed, and this is not among them. */
bool platform_allows(const struct platform *platform, const struct machine *machine,
                     const char *library);

/* For a symbol that nothing here defines, although a library of the platform may be in scope. */
enum answer platform_has_symbol(const struct platform *platform, const char *name,
                                bool has_library_in_scope);

/* The oldest Python of the tags that lacks a symbol of a module; or minor 0. */
struct python python_without(const struct platform *platform, const char *symbol);

struct version_answer {
    enum answer answer;
    const char *ceiling, *advice; /* for ANSWER_NO */
};

struct version_answer platform_has_version(const struct platform *platform,
                                           const struct machine *machine, const char *version);

/* For a plugin that follows this convention, or none, and whose host the artifact lacks. */
enum answer platform_has_host(const struct platform *platform, const struct convention *convention);

/* systems.c. How a file fits the system that its package is for. */
struct fit {
    const char *built_for; /* another system, whose rules are not known here; or NULL */
    const char *claim;     /* that the file does not meet, in words; or NULL */
    bool is_certain;       /* the file is the very file that would be loaded */
    bool may_be_meant;     /* its path names what it is built for */
    bool is_in_android_package;
};

/* The x86-64 level, from 1 to 4, that a package's name or dependencies ask of a processor. */
unsigned declared_cpu_level(const struct platform *platform);

/* Or other code that no loader of Linux is meant to run, such as that for a GPU. */
bool is_firmware(const char *path, const struct object *object, mode_t mode);
/* Its libraries need not show that they are for Android. */
bool is_in_android_package(const char *path);
/* The path is the file's own within its package. */
struct fit fit_of_file(const struct platform *platform, const char *path,
                       const struct object *object, struct arena *arena);

/* settings.c. These feed the platform, and leave it as it was if they fail. The texts must last. */
bool add_ceiling(struct platform *platform, struct arena *arena, const char *version,
                 struct eltool_error *error);
bool set_profile(struct platform *platform, struct arena *arena, const char *name,
                 struct eltool_error *error);
/* The user's profile comes first. Tags of other systems, and `any`, ask for nothing. */
void add_declarations(struct platform *platform, struct arena *arena,
                      const struct declarations *declarations);

#endif

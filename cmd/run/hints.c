/* What a user probably meant by a name that leads nowhere. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "run/command.h"

static bool find_in_path(const char *name, char path[PATH_MAX])
{
    for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", length, folder, name);
        if (access(path, X_OK) == 0)
            return true;
        folder += length;
    }
    return false;
}

static bool find_in_root(const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s%s%s", settings.target.root, *name == '/' ? "" : "/", name);
    struct eltool_error error;
    struct eltool_target *target = eltool_target_open(&settings.target, &error);
    struct eltool_file *file = target ? eltool_file_open(target, path, &error) : NULL;
    bool exists = file || (target && error.status != ELTOOL_SYSTEM);
    eltool_file_close(file);
    eltool_target_close(target);
    return exists;
}

static bool is_loose_value(const char *name)
{
    if (!settings.loose.value || strcmp(settings.loose.value, name) != 0)
        return false;
    return strcmp(settings.loose.option, "color") != 0 || !strcmp(name, "auto") ||
           !strcmp(name, "always") || !strcmp(name, "never");
}

void put_file_hint(struct buffer *out, const char *name)
{
    char path[PATH_MAX];
    bool bare = *name && !strchr(name, '/');
    if (is_loose_value(name))
        put_format(out, "; did you mean --%s=%s?", settings.loose.option, name);
    else if (settings.target.root && find_in_root(name, path))
        put_format(out, "; files are named as the shell sees them: did you mean %s?", path);
    else if (bare && !settings.target.root && find_in_path(name, path))
        put_format(out, "; give a path: did you mean %s?", path);
    else if (bare && strstr(name, ".so"))
        put(out, "; give a path, such as `ldconfig -p` shows");
    else if (bare && settings.first_word && access(settings.first_word, F_OK) == 0)
        put(out, "; the file comes before the symbol");
}

void warn_about_image(struct eltool_target *target, const char *path)
{
    struct eltool_error error;
    const struct eltool_package *package =
        settings.target.root ? NULL : eltool_target_package(target, path, &error);
    if (package && package->kind == ELTOOL_PACKAGE_IMAGE)
        complain(path,
                 "is in an image, but libraries are looked for on this machine; add --root=%s",
                 package->path);
}

void suggest_overlay(struct eltool_target *target, const char *path)
{
    struct eltool_error error;
    const struct eltool_package *package =
        settings.overlays.count ? NULL : eltool_target_package(target, path, &error);
    if (package && (package->kind == ELTOOL_PACKAGE_DEB || package->kind == ELTOOL_PACKAGE_RPM ||
                    package->kind == ELTOOL_PACKAGE_APK))
        complain(path, "is not installed; to find the package's own libraries, add --overlay=%s",
                 package->path);
}

const char *symbol_hint(const char *name)
{
    if (strchr(name, '/'))
        return "; only the first operand is a file";
    if (strstr(name, "::") || (strchr(name, '(') && !strstr(name, ".(")))
        return "; give a C++ name mangled, as `eltool symbols` shows it without -C";
    return strchr(name, '@') ? "; try it without the version" : "";
}

/* The same table is in eltool(1). */
const char *command_for_habit(const char *habit)
{
    static const char *const commands_by_habit[][2] = {{"ldd", "needed"},
                                                       {"libtree", "needed"},
                                                       {"nm", "symbols"},
                                                       {"readelf", "relocs --raw"},
                                                       {"checksec", "check --enable=hardening"},
                                                       {"auditwheel", "requires"}};
    for (size_t i = 0; i < COUNT_OF(commands_by_habit); i++)
        if (!strcmp(habit, commands_by_habit[i][0]))
            return commands_by_habit[i][1];
    return NULL;
}

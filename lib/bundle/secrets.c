#include "bundle/secrets.h"

#include <fnmatch.h>

static const char *const private_paths[] = {
    "/etc/passwd*",       "/etc/group*",
    "/etc/shadow*",       "/etc/gshadow*",
    "/etc/sub[ug]id*",    "/etc/sudoers*",
    "/etc/machine-id",    "/etc/ssh/ssh_host_*",
    "/etc/ssl/private",   "/etc/pki/tls/private",
    "/run/secrets",       "*/.ssh",
    "*/.gnupg",           "*/.aws",
    "*/.docker",          "*/.kube",
    "*/.netrc",           "*/.env",
    "*/.git-credentials", "*.key",
};

static const char *const kernel_paths[] = {"/proc", "/sys", "/dev"};

static bool is_under_one(const char *const *globs, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(globs[i], path, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

/* A library is no secret, whatever the umask of its build was. */
static bool is_private(const struct bundle *bundle, const struct file *file)
{
    unsigned char bytes[SELFMAG];
    if (is_under_one(private_paths, COUNT_OF(private_paths), own_path(bundle, file->path)))
        return true;
    return !(file->status.mode & S_IROTH) &&
           !has_magic(file_start(file, bytes, sizeof bytes), ELFMAG);
}

/* A link to /dev/null or /proc/self/mounts works again where the bundle runs. */
bool may_copy_unasked(struct bundle *bundle, const struct file *file)
{
    const char *path = own_path(bundle, file->path);
    if (is_under_one(kernel_paths, COUNT_OF(kernel_paths), path) && !starts_with(path, "/dev/shm/"))
        return false;
    if (!is_private(bundle, file))
        return true;
    add_warning(bundle, file->path, "if it is to be shipped, give it to --add",
                "may be private, and is left out although a link leads there");
    return false;
}

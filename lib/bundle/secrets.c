#include "bundle/secrets.h"

#include <fnmatch.h>

#include "bundle/paths.h"

enum {
    SAMPLE_SIZE = 1 << 15
};

/* Each glob takes in all that lies under a folder. */
static const char *const private_paths[] = {
    "/etc/passwd*",      "/etc/group*",
    "/etc/shadow*",      "/etc/gshadow*",
    "/etc/sub[ug]id*",   "/etc/sudoers*",
    "/etc/machine-id",   "/etc/ssh/ssh_host_*",
    "/etc/ssl/private",  "/etc/pki/tls/private",
    "/run/secrets",      "*/.ssh",
    "*/.gnupg",          "*/.aws",
    "*/.azure",          "*/.docker",
    "*/.kube",           "*/.config/gcloud",
    "*/.config/gh",      "*/.config/rclone",
    "*/.git/config",     "*/.git/*/config",
    "*/.m2/settings*",   "*/huggingface/*token",
    "*/.password-store", "*/.env",
    "*.keyring",
};

/* Of files only, for a folder named credentials holds code. */
static const char *const private_names[] = {
    ".env",       ".env.*",       ".envrc",     ".netrc",       ".npmrc",       ".yarnrc*",
    ".pypirc",    ".pgpass",      ".my.cnf",    ".htpasswd",    ".s3cfg",       ".boto",
    ".dockercfg", ".vault-token", ".*_history", "secrets.json", "secrets.toml", "secrets.y*ml",
    "id_[rd]sa",  "id_ecdsa",     "id_ed25519", "id_*_sk",      "*.key",        "*.p12",
    "*.pfx",      "*.ppk",        "*.jks",      "*.keystore",   "*.keytab",     "*.kdbx",
    "*.tfstate",
};
static const char *const credentials_names[] = {
    "*credentials",    "*credentials*.json", "credentials.toml", "credentials.y*ml",
    "credentials.xml", "credentials.ini",    "credentials.csv",  "credentials.txt",
};

static const char *const kernel_paths[] = {"/proc", "/sys", "/dev"};

static bool matches_one(const char *const *globs, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(globs[i], path, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static bool has_private_name(const char *path)
{
    return path && (matches_one(private_names, COUNT_OF(private_names), base_name(path)) ||
                    matches_one(credentials_names, COUNT_OF(credentials_names), base_name(path)));
}

/* A core dump is an ELF file too, and holds whatever its process knew. */
static bool is_program_or_library(const struct file *file)
{
    unsigned char bytes[EI_NIDENT + sizeof(Elf32_Half)];
    struct span start = file_start(file, bytes, sizeof bytes);
    if (start.size < sizeof bytes || !has_magic(start, ELFMAG))
        return false;
    unsigned type = bytes[EI_NIDENT + (bytes[EI_DATA] == ELFDATA2MSB)];
    return type == ET_EXEC || type == ET_DYN;
}

/* Code that reads keys has the header too, but followed by a quote and not by a new line. */
static bool has_key_header(struct extent extent, uint64_t position)
{
    static const char *const headers[] = {"PRIVATE KEY-----\n", "PRIVATE KEY-----\r",
                                          "PRIVATE KEY-----\\nM", "PRIVATE KEY BLOCK-----\n",
                                          "PRIVATE KEY BLOCK-----\r"};
    char sample[SAMPLE_SIZE];
    ssize_t size = extent_read(extent, sample, sizeof sample, position);
    for (size_t i = 0; size > 0 && i < COUNT_OF(headers); i++)
        if (memmem(sample, (size_t)size, headers[i], strlen(headers[i])))
            return true;
    return false;
}

/* A key stands before its chain of certificates or after the chain. */
static bool holds_private_key(const struct file *file)
{
    struct eltool_error ignored;
    struct extent extent;
    if (!file_open(file, &extent, &ignored))
        return false;
    bool holds = has_key_header(extent, 0) ||
                 (extent.size > SAMPLE_SIZE && has_key_header(extent, extent.size - SAMPLE_SIZE));
    file_close(extent);
    return holds;
}

static bool is_closed(const struct file *file)
{
    return S_ISDIR(file->status.mode) && !(file->status.mode & S_IXOTH);
}

/*
 * Finds the innermost closed folder above a real path. Whatever that folder holds, the closed
 * folders further out hold too. How the user came to a root is no part of the root.
 */
static bool find_closed_folder(struct bundle *bundle, const char *path, struct found *found)
{
    const struct root *root = &bundle->source->root;
    for (;;) {
        path = folder_of(&bundle->arena, path);
        if (!*base_name(path) || same_text(path, root->path))
            return false;
        if (!root_find_real(root, path, found) && is_closed(&found->file))
            return true;
    }
}

static bool is_private(struct bundle *bundle, const struct file *file, const char *link,
                       const char *added)
{
    struct found closed;
    if (matches_one(private_paths, COUNT_OF(private_paths), own_path(bundle, file->path)))
        return true;
    if (is_program_or_library(file))
        return false;
    if (!(file->status.mode & S_IROTH) || is_closed(file))
        return true;
    if (link && find_closed_folder(bundle, file->path, &closed) &&
        !lies_in(added, closed.file.path))
        return true;
    return S_ISREG(file->status.mode) &&
           (has_private_name(file->path) || has_private_name(link) || holds_private_key(file));
}

/* A link to /dev/null or /proc/self/mounts works again where the bundle runs. */
bool may_copy_unasked(struct bundle *bundle, const struct file *file, const char *link,
                      const char *added)
{
    const char *path = own_path(bundle, file->path);
    if (matches_one(kernel_paths, COUNT_OF(kernel_paths), path) && !starts_with(path, "/dev/shm/"))
        return false;
    if (!is_private(bundle, file, link, added))
        return true;
    add_warning(bundle, file->path, "if it is to be shipped, give it to --add",
                "may be private, and is left out although a link leads there");
    return false;
}

static bool holds(struct bundle *bundle, const struct file *folder, const char *typed)
{
    struct found found;
    return !resolve_path(&bundle->source->root, typed, TYPED | OPENS_PACKAGES, &found) &&
           lies_in(found.file.path, folder->path);
}

/* A home folder or one from mktemp is closed, and what is built there is meant to be shipped. */
bool is_barrier(struct bundle *bundle, const struct file *folder)
{
    if (!is_closed(folder) || holds(bundle, folder, "."))
        return false;
    for (const char *const *program = bundle->options.programs; *program; program++)
        if (holds(bundle, folder, *program))
            return false;
    return true;
}

bool lies_behind_barrier(struct bundle *bundle, const char *path)
{
    struct found closed;
    return find_closed_folder(bundle, path, &closed) && is_barrier(bundle, &closed.file);
}

/* A folder can still be entered, for a library may lie in it. */
bool keep_from_others(struct item *item)
{
    mode_t before = item->mode;
    if (S_ISDIR(item->mode))
        item->mode &= ~(mode_t)(S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH);
    else if (!is_program_or_library(&item->original))
        item->mode &= ~(mode_t)(S_IRWXG | S_IRWXO);
    if (item->mode == before)
        return false;
    /* Hard links share their mode, and another link may lie in the open. */
    item->inode = item;
    return true;
}

void warn_of_barrier(struct bundle *bundle, const char *path)
{
    add_warning(bundle, path, "if it is for everyone, add it from a folder that is open to all",
                "lies in a folder that others may not enter, so only the owner may read its copy");
}

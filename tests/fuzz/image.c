/*
 * Manifests and the merging of layers. The input is the index of an OCI layout and then its blobs,
 * with a mark between them. They are named by their numbers, so that no digest need be right.
 */
#include <sys/stat.h>

#include "members.h"

#define MARK "\n--blob--\n"

enum {
    PARTS = 8
};

static void write_layout(const uint8_t *data, size_t size)
{
    char path[64] = "image/index.json";
    mkdir("image", ACCESSPERMS);
    mkdir("image/blobs", ACCESSPERMS);
    mkdir("image/blobs/sha256", ACCESSPERMS);
    rename(as_file(data, 0), "image/oci-layout");
    for (int part = 1; part <= PARTS; part++) {
        const uint8_t *mark = memmem(data, size, MARK, strlen(MARK));
        size_t length = mark ? (size_t)(mark - data) : size;
        if (rename(as_file(data, length), path) != 0)
            abort();
        length += mark ? strlen(MARK) : 0;
        data += length;
        size -= length;
        snprintf(path, sizeof path, "image/blobs/sha256/%d", part);
    }
}

static void check_command_of(struct eltool_target *target)
{
    struct eltool_error error;
    struct eltool_checker *checker = eltool_checker_open(&error);
    if (checker && eltool_checker_set(checker, "package", "image", &error))
        eltool_checker_finish(checker, target, &error);
    eltool_checker_close(checker);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct eltool_error error;
    struct eltool_target_options options = {sizeof options, .root = "image"};
    write_layout(data, size);
    struct eltool_target *target = eltool_target_open(&options, &error);
    if (!target)
        return 0;
    open_members(target, "image");
    check_command_of(target);
    eltool_target_close(target);
    return 0;
}

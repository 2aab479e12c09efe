/*
 * The files of an rpm. Its payload is a cpio, or in format 6 and for a file over 4 GB a short form,
 * which has a number in place of each header. The rest is in the rpm's list of files.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "package/formats/rpm.h"
#include "package/stream.h"

#define SHORT_MAGIC "07070X"
#define TRAILER_MAGIC "070701"

enum tag {
    OLD_NAMES = 1027,
    SIZES = 1028,
    MODES = 1030,
    DIGESTS = 1035,
    LINKS = 1036,
    FLAGS = 1037,
    DEVICES = 1095,
    INODES = 1096,
    FOLDER_INDEXES = 1116,
    BASE_NAMES = 1117,
    FOLDERS = 1118,
    LONG_SIZES = 5008,
    CAPABILITIES = 5010,
    DIGEST_ALGORITHM = 5011,
    PAYLOAD_SHA256 = 5092
};

enum {
    GHOST = 1 << 6, /* among the flags: the file is not in the payload */
    NUMBER_DIGITS = 8
};

/* The names of one file. The contents come with the last name in the list. */
struct hard_links {
    size_t last;
    const char *first_name; /* that has come in the payload */
};

struct listed_file {
    struct package_member member;
    uint64_t inode; /* with the device */
    struct hard_links *links;
    bool is_expected;
};

struct payload {
    struct reading *reading;
    struct rpm_header *header;
    struct members *members;
    struct listed_file *files;
    size_t count;
    struct map by_name;
    struct file_digests digests;
    struct stream stream;
    uint64_t position, end_of_file;
};

/* ---- The list of files ---- */

/* The numbers are those of OpenPGP. */
static const char *digest_algorithm(struct rpm_header *header)
{
    static const char *const names[] = {"md5",    "md5",    "sha1",     [8] = "sha256",   "sha384",
                                        "sha512", "sha224", "sha3_256", [14] = "sha3_512"};
    struct rpm_values values = values_of(header, DIGEST_ALGORITHM);
    uint64_t number = take_number(&values, 4);
    return number < COUNT_OF(names) && names[number] ? names[number] : "unknown";
}

static bool read_names(struct payload *payload)
{
    struct rpm_header *header = payload->header;
    struct arena *arena = &header->scratch;
    struct rpm_values names = values_of(header, BASE_NAMES),
                      all_folders = values_of(header, FOLDERS),
                      indexes = values_of(header, FOLDER_INDEXES);
    text_list folders = {0};
    if (!names.count)
        names = values_of(header, OLD_NAMES);
    if (names.count > names.rest.size ||
        !spend(payload->reading, LISTED_FILES, MAX(names.count, all_folders.count)))
        return give_up_for_damage(payload->reading, "its list of files is not whole");
    for (const char *folder;
         folders.count < all_folders.count && (folder = take_string(&all_folders));)
        list_add(arena, &folders, folder);
    payload->files = arena_new(arena, struct listed_file, names.count + 1);
    for (; payload->files && payload->count < names.count; payload->count++) {
        uint64_t index = take_number(&indexes, 4);
        const char *name = take_string(&names),
                   *folder = index < folders.count ? folders.items[index] : "";
        name = arena_join(arena, folder, "", name ? name : "");
        if (!spend(payload->reading, LISTED_NAME_BYTES, strlen(name)))
            return false;
        payload->files[payload->count].member.name = name + strspn(name, "/");
    }
    return !arena->exhausted || give_up_for_memory(payload->reading);
}

static bool read_list(struct payload *payload)
{
    struct rpm_header *header = payload->header;
    struct arena *arena = &header->scratch;
    struct rpm_values sizes = values_of(header, SIZES), long_sizes = values_of(header, LONG_SIZES),
                      modes = values_of(header, MODES), flags = values_of(header, FLAGS),
                      links = values_of(header, LINKS), digests = values_of(header, DIGESTS),
                      devices = values_of(header, DEVICES), inodes = values_of(header, INODES),
                      capabilities = values_of(header, CAPABILITIES);
    struct map by_inode = {0};
    if (!read_names(payload))
        return false;
    payload->digests.algorithm = digest_algorithm(header);
    for (size_t i = 0; i < payload->count; i++) {
        struct listed_file *file = &payload->files[i];
        struct attributes *attributes = &file->member.attributes;
        const char *link = take_string(&links), *digest = take_string(&digests),
                   *granted = take_string(&capabilities);
        uint64_t inode = take_number(&inodes, 4);
        attributes->mode = (mode_t)take_number(&modes, 2);
        attributes->size = long_sizes.count ? take_number(&long_sizes, 8) : take_number(&sizes, 4);
        attributes->has_capabilities = granted && granted[strspn(granted, "= ")];
        file->member.link = S_ISLNK(attributes->mode) ? link : NULL;
        file->is_expected = !(take_number(&flags, 4) & GHOST);
        file->inode = take_number(&devices, 4) << 32 | inode;
        if (inode && file->is_expected && S_ISREG(attributes->mode) &&
            (file->links = map_record(arena, &by_inode, (const char *)&file->inode,
                                      sizeof file->inode, struct hard_links)))
            file->links->last = i;
        map_add(arena, &payload->by_name, file->member.name, file);
        if (digest && *digest)
            map_add(arena, &payload->digests.by_name, file->member.name, digest);
    }
    return !arena->exhausted || give_up_for_memory(payload->reading);
}

/* ---- The short form ---- */

static ssize_t read_file(void *data, unsigned char *bytes, size_t size)
{
    struct payload *payload = data;
    ssize_t got =
        read_from_stream(&payload->stream, bytes,
                         MIN(size, payload->end_of_file - payload->position), payload->position);
    payload->position += got > 0 ? (uint64_t)got : 0;
    return got;
}

/* NULL at the trailer, and if the reading has been given up. */
static struct listed_file *next_file(struct payload *payload)
{
    char header[sizeof SHORT_MAGIC + NUMBER_DIGITS] = "", *end;
    uint64_t start = round_up(payload->end_of_file, 4);
    read_from_stream(&payload->stream, header, sizeof header - 1, start);
    payload->position = round_up(start + sizeof header - 1, 4);
    size_t index = strtoul(header + strlen(SHORT_MAGIC), &end, 16);
    if (starts_with(header, SHORT_MAGIC) && end == header + sizeof header - 1 &&
        index < payload->count)
        return &payload->files[index];
    if (!starts_with(header, TRAILER_MAGIC))
        give_up_for_damage(payload->reading, "a header in its payload is not valid");
    return NULL;
}

static bool add_file(struct payload *payload, struct listed_file *file, struct contents *contents)
{
    struct package_member member = file->member;
    struct hard_links *links = file->links;
    bool has_contents =
        S_ISREG(member.attributes.mode) && (!links || &payload->files[links->last] == file);
    if (!has_contents && !S_ISLNK(member.attributes.mode))
        member.attributes.size = 0;
    if (links && (member.is_hard_link = links->first_name))
        member.link = links->first_name;
    else if (links)
        links->first_name = member.name;
    file->is_expected = false;
    struct package_member *added = add_to_members(payload->reading, payload->members, member);
    payload->end_of_file = payload->position + member.attributes.size;
    return added && keep_contents(contents, added, (struct extent){0});
}

static void read_short_form(struct payload *payload)
{
    struct reading *reading = payload->reading;
    struct contents contents = {reading, read_file, payload, malloc(BLOCK_SIZE),
                                .digests = payload->stream.has_checksum ? NULL : &payload->digests};
    STAILQ_INIT(&payload->members->all);
    if (contents.buffer ? read_list(payload) : give_up_for_memory(reading))
        for (struct listed_file *file;
             (file = next_file(payload)) && add_file(payload, file, &contents);)
            continue;

    free(contents.buffer);
}

/* ---- Either form ---- */

/* Older rpms have digests only for their files, so a damaged name must not let a file escape those.
 */
static void read_cpio(struct payload *payload)
{
    struct rpm_header *header = payload->header;
    struct package_member *member;
    struct rpm_values of_payload = values_of(header, PAYLOAD_SHA256);
    const char *digest = payload->stream.has_checksum ? NULL : take_string(&of_payload);
    bool tests_files = !payload->stream.has_checksum && !digest;
    if ((digest && !require_digest_of(payload->reading, payload->stream.extent, "sha256", digest,
                                      "its payload")) ||
        ((tests_files || values_of(header, CAPABILITIES).count) && !read_list(payload)))
        return;
    payload->members->digests = tests_files ? &payload->digests : NULL;
    read_members_from(&payload->stream, payload->members);
    payload->members->digests = NULL;
    STAILQ_FOREACH (member, &payload->members->all, order) {
        struct listed_file *file = map_get(&payload->by_name, member->name);
        /* A cpio has no place for capabilities. */
        member->attributes.has_capabilities = file && file->member.attributes.has_capabilities;
        if (file)
            file->is_expected = false;
    }
}

bool read_rpm_payload(struct reading *reading, struct rpm_header *header, struct members *members)
{
    struct payload payload = {reading, header, .members = members};
    char magic[sizeof SHORT_MAGIC] = "";
    if (open_stream(&payload.stream, reading,
                    extent_from(header->file, header->data_start + header->data_size), false) &&
        read_from_stream(&payload.stream, magic, sizeof magic - 1, 0) >= 0)
        (same_text(magic, SHORT_MAGIC) ? read_short_form : read_cpio)(&payload);
    for (size_t i = 0; i < payload.count; i++)
        if (payload.files[i].is_expected)
            give_up_for_damage(reading, "a file that it lists is not in its payload");
    close_stream(&payload.stream);
    return !reading->has_failed;
}

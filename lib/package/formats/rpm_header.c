#include "package/formats/rpm.h"

enum {
    LEAD_SIZE = 96,
    INTRO_SIZE = 16,              /* the magic, and the numbers of entries and of bytes */
    ENTRY_SIZE = 16,              /* a tag, a type, an offset and a count */
    MOST_HEADER_BYTES = 256 << 20 /* as in rpm */
};

/* Of the header, in the signature. */
enum {
    SHA1_DIGEST = 269,
    SHA256_DIGEST = 273
};

static uint32_t number_at(const unsigned char *bytes)
{
    return load32(bytes, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

/* Empty if the file is too short. */
static struct span read_part(struct rpm_header *header, uint64_t position, uint64_t size)
{
    unsigned char *bytes = size && fits(position, size, header->file.size)
                               ? arena_new(&header->scratch, unsigned char, size)
                               : NULL;
    bool is_read = bytes && extent_read(header->file, bytes, size, position) == (ssize_t)size;
    return (struct span){bytes, is_read ? size : 0};
}

static bool open_header(struct rpm_header *header, uint64_t position)
{
    struct span intro = read_part(header, position, INTRO_SIZE);
    if (!has_magic(intro, "\x8e\xad\xe8"))
        return false;
    uint64_t size = (uint64_t)number_at(intro.data + 8) * ENTRY_SIZE;
    header->data_start = position + INTRO_SIZE + size;
    header->data_size = number_at(intro.data + 12);
    if (size > MOST_METADATA_BYTES || header->data_size > MOST_HEADER_BYTES ||
        !fits(header->data_start, header->data_size, header->file.size))
        return false;
    header->entries = read_part(header, position + INTRO_SIZE, size);
    return header->entries.size == size;
}

/* A value reaches to the next value. Most of a header is its list of files, which stays unread. */
struct rpm_values values_of(struct rpm_header *header, uint32_t tag)
{
    uint64_t start = header->data_size, end = header->data_size;
    uint32_t count = 0;
    for (size_t at = 0; at < header->entries.size; at += ENTRY_SIZE) {
        if (number_at(header->entries.data + at) == tag) {
            start = number_at(header->entries.data + at + 8);
            count = number_at(header->entries.data + at + 12);
        }
    }
    for (size_t at = 0; at < header->entries.size; at += ENTRY_SIZE) {
        uint64_t offset = number_at(header->entries.data + at + 8);
        end = offset > start && offset < end ? offset : end;
    }
    return (struct rpm_values){
        read_part(header, header->data_start + start, start < end ? end - start : 0), count};
}

static const unsigned char *take_bytes(struct rpm_values *values, size_t size)
{
    const unsigned char *bytes = values->rest.data;
    return size && span_slice(values->rest, size, values->rest.size - size, &values->rest) ? bytes
                                                                                           : NULL;
}

const char *take_string(struct rpm_values *values)
{
    size_t size = values->rest.size;
    return size ? (const char *)take_bytes(values,
                                           strnlen((const char *)values->rest.data, size) + 1)
                : NULL;
}

uint64_t take_number(struct rpm_values *values, size_t size)
{
    const unsigned char *bytes = take_bytes(values, size);
    uint64_t number = 0;
    for (size_t i = 0; bytes && i < size; i++)
        number = number << CHAR_BIT | bytes[i];
    return number;
}

/* The header of the signature comes first, and is padded to eight bytes. */
bool open_rpm_header(struct reading *reading, struct extent file, struct rpm_header *header)
{
    header->file = file;
    bool has_signature = open_header(header, LEAD_SIZE);
    struct rpm_values of_sha256 = values_of(header, SHA256_DIGEST),
                      of_sha1 = values_of(header, SHA1_DIGEST);
    const char *sha256 = take_string(&of_sha256), *sha1 = take_string(&of_sha1);
    uint64_t start = round_up(header->data_start + header->data_size, 8);
    if (!has_signature || !open_header(header, start))
        return header->scratch.exhausted ? give_up_for_memory(reading)
                                         : give_up_for_damage(reading, "its header is not whole");
    file.size = header->data_start + header->data_size;
    return (!sha256 && !sha1) ||
           require_digest_of(reading, extent_from(file, start), sha256 ? "sha256" : "sha1",
                             sha256 ? sha256 : sha1, "its header");
}

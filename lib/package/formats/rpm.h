/* The header of an rpm, which libarchive does not read. */
#ifndef PACKAGE_FORMATS_RPM_H
#define PACKAGE_FORMATS_RPM_H

#include "package/formats/formats.h"

struct rpm_header {
    struct arena scratch; /* has the values */
    struct extent file;
    uint64_t data_start, data_size;
    struct span entries;
};

/* What is still to be taken of the value of a tag. It is empty if the tag is absent. */
struct rpm_values {
    struct span rest;
    uint32_t count;
};

/* ---- rpm_header.c ---- */

/* The header starts zeroed, and the caller releases its arena. */
bool open_rpm_header(struct reading *reading, struct extent file, struct rpm_header *header);
struct rpm_values values_of(struct rpm_header *header, uint32_t tag);
/* Past the end, these give NULL and 0. A number has 2, 4 or 8 bytes. */
const char *take_string(struct rpm_values *values);
uint64_t take_number(struct rpm_values *values, size_t size);

/* ---- rpm_payload.c ---- */

/* As read_members does. */
bool read_rpm_payload(struct reading *reading, struct rpm_header *header, struct members *members);

#endif

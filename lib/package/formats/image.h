/* A container image, from an OCI layout or from `docker save`. */
#ifndef PACKAGE_FORMATS_IMAGE_H
#define PACKAGE_FORMATS_IMAGE_H

#include "package/formats/formats.h"

struct blob {
    const char *path;   /* in the layout */
    int64_t size;       /* or -1 if no size is given */
    const char *digest; /* ALGORITHM:HEX, or NULL */
};

struct manifest {
    const char *platform; /* OS/ARCH, perhaps with /VARIANT */
    LIST(struct blob) layers;
    bool lists_contents; /* the configuration does */
    text_list contents;  /* the digest of each layer without its compression */
    struct image_settings settings;
};

bool is_oci_folder(const struct file *folder);
bool read_image(struct reading *reading, const struct file *layout, struct package *package);

/* The manifest of the image that the options ask for, or of the only image. */
bool read_manifest(struct reading *reading, const struct file *layout, struct arena *arena,
                   struct manifest *manifest);

/* A digest that is NULL, or not of the usual form, is passed over. */
bool require_blob_digest(struct reading *reading, struct extent extent, const char *digest,
                         const char *path);
/* The caller closes the extent. */
bool open_blob(struct reading *reading, const struct file *layout, struct blob blob,
               struct extent *extent);
/* Gives 0 or an errno value. The file's path is put in the buffer. */
int find_in_layout(const struct file *layout, const char *name, char buffer[PATH_MAX],
                   struct file *file);

#endif

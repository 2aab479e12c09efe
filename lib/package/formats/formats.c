#include "package/formats/formats.h"

/* The formats in the order in which they are tried. The last row takes any archive. */
static const struct package_format *const formats[] = {
    &deb_format,   &rpm_format,   &appimage_format,      &snap_format,
    &gem_format,   &wheel_format, &image_format,         &apk_format,
    &conda_format, &npm_format,   &plain_archive_format,
};

const struct package_format *format_by_members(const struct members *members, const char *path)
{
    const struct package_format *const *format = formats;
    while ((*format)->matches && !(*format)->matches(members, path))
        format++;
    return *format;
}

const struct package_format *format_of_name(const char *file_name, bool *is_certain)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const struct package_format *format = formats[i];
        *is_certain = format->certain_glob && matches_glob(format->certain_glob, file_name);
        if (*is_certain ||
            (format->possible_glob && matches_glob(format->possible_glob, file_name)))
            return format;
    }
    return NULL;
}

const struct package_format *format_by_name(const char *file_name, bool *is_certain)
{
    const struct package_format *format = format_of_name(base_name(file_name), is_certain);
    return format && format->certain_glob ? format : NULL;
}

bool is_named_as_package(const char *path)
{
    bool is_certain;
    return format_of_name(base_name(path), &is_certain);
}

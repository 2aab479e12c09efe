/*
 * floor FILE...
 *
 * The least that listing libraries can cost: it is told the paths, reads each in three places as
 * one must for the headers, the dynamic table and the names, and looks at nothing that it has read.
 */
#include <err.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READS = 3
};

int main(int count, char **paths)
{
    char bytes[1024];
    struct stat status;
    for (int i = 1; i < count; i++) {
        int descriptor = open(paths[i], O_RDONLY);
        if (descriptor < 0 || fstat(descriptor, &status) != 0)
            err(2, "%s", paths[i]);
        for (int part = 0; part < READS; part++)
            if (pread(descriptor, bytes, sizeof bytes, status.st_size / READS * part) < 0)
                err(2, "%s", paths[i]);
        close(descriptor);
    }
    return 0;
}

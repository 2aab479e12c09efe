#include "bundle/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bundle/paths.h"
#include "fs/folder.h"
#include "package/scratch.h"

enum {
    PIECE_SIZE = 1 << 16,
    MOST_OPEN_FOLDERS = 16
};

/* A handler for a request to end is likely to exit. Any other handler may serve a timer. */
static bool would_end_program(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0)
        return false;
    switch (number) {
    case SIGHUP:
    case SIGINT:
    case SIGQUIT:
    case SIGTERM:
        return action.sa_handler != SIG_IGN;
    /* A fault cannot wait. */
    case SIGBUS:
    case SIGFPE:
    case SIGILL:
    case SIGSEGV:
    case SIGSYS:
    case SIGTRAP:
    /* These signals end no program. */
    case SIGCHLD:
    case SIGCONT:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
    case SIGURG:
    case SIGWINCH:
        return false;
    default:
        return action.sa_handler == SIG_DFL;
    }
}

/* A signal that is blocked already is the caller's affair. */
static void hold_signals(struct stage *stage)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigemptyset(&stage->held);
    for (int number = 1; number < NSIG; number++)
        if (would_end_program(number) && !sigismember(&blocked, number))
            sigaddset(&stage->held, number);
    pthread_sigmask(SIG_BLOCK, &stage->held, NULL);
}

/* In some releases of glibc, sigisemptyset overlooks the real-time signals. */
bool is_interrupted(struct bundle *bundle)
{
    sigset_t pending;
    if (!bundle->stage.folder || sigpending(&pending) != 0)
        return false;
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&pending, number) && sigismember(&bundle->stage.held, number))
            return !fail_system(&bundle->failure, bundle->options.output, EINTR);
    return false;
}

bool fail_to_write(struct bundle *bundle)
{
    const char *output = bundle->options.output;
    return fail_system(&bundle->failure, output ? output : scratch_folder(), errno);
}

static const char *place_for_stage(struct bundle *bundle)
{
    const char *output = bundle->options.output;
    if (!output)
        return scratch_folder();
    return bundle->stage.is_in_output ? output : folder_of(&bundle->arena, output);
}

static bool open_stage(struct bundle *bundle)
{
    char *folder = (char *)text_of(bundle, "%s/.eltool-XXXXXX", place_for_stage(bundle));
    if (has_failed(bundle))
        return false;
    hold_signals(&bundle->stage);
    bundle->stage.folder = mkdtemp(folder);
    if (bundle->stage.folder)
        return true;
    fail_to_write(bundle);
    pthread_sigmask(SIG_UNBLOCK, &bundle->stage.held, NULL);
    return false;
}

const char *new_staged_path(struct bundle *bundle)
{
    struct stage *stage = &bundle->stage;
    if (!stage->folder && !open_stage(bundle))
        return NULL;
    const char *path = text_of(bundle, "%s/%u", stage->folder, ++stage->files);
    return has_failed(bundle) ? NULL : path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

void remove_stage(struct bundle *bundle)
{
    if (!bundle->stage.folder)
        return;
    nftw(bundle->stage.folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    bundle->stage.folder = NULL;
    pthread_sigmask(SIG_UNBLOCK, &bundle->stage.held, NULL);
}

int create_staged_file(struct bundle *bundle, const char *path, mode_t mode)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        fail_to_write(bundle);
    return descriptor;
}

bool find_staged_file(struct bundle *bundle, const char *path, struct file *file)
{
    *file = (struct file){.path = path, .fs = machine_fs, .fs_path = path};
    int failure = machine_fs->look_up(machine_fs, path, &file->status);
    return !failure || fail_system(&bundle->failure, path, failure);
}

static bool write_whole(struct bundle *bundle, int descriptor, struct span bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written < 0)
            return fail_to_write(bundle);
        done += (size_t)written;
    }
    return true;
}

bool stage_bytes(struct bundle *bundle, struct span bytes, struct file *file)
{
    const char *path = new_staged_path(bundle);
    int descriptor = path ? create_staged_file(bundle, path, S_IRUSR) : -1;
    if (descriptor < 0)
        return false;
    bool written = write_whole(bundle, descriptor, bytes);
    close(descriptor);
    return written && find_staged_file(bundle, path, file);
}

bool read_pieces(struct bundle *bundle, const struct file *file, piece_taker *put, void *data)
{
    unsigned char piece[PIECE_SIZE];
    struct extent extent;
    if (!file_open_whole(file, &extent, &bundle->failure))
        return false;
    for (uint64_t done = 0; done < extent.size && !has_failed(bundle) && !is_interrupted(bundle);) {
        ssize_t got = extent_read(extent, piece, sizeof piece, done);
        if (got > 0)
            put(bundle, data, (struct span){piece, (size_t)got});
        else
            set_system_error(&bundle->failure, file->path, got ? errno : ENODATA);
        done += (uint64_t)got;
    }
    file_close(extent);
    return !has_failed(bundle) && file_is_intact(file, &bundle->failure);
}

static bool write_piece(struct bundle *bundle, void *descriptor, struct span piece)
{
    return write_whole(bundle, *(int *)descriptor, piece);
}

bool copy_file(struct bundle *bundle, const struct file *file, const char *path, mode_t mode)
{
    int descriptor = create_staged_file(bundle, path, S_IRUSR);
    if (descriptor < 0)
        return false;
    if (read_pieces(bundle, file, write_piece, &descriptor) && fchmod(descriptor, mode) != 0)
        fail_to_write(bundle);
    if (close(descriptor) != 0 && !has_failed(bundle))
        fail_to_write(bundle);
    return !has_failed(bundle);
}

/*
 * Running jobs on all cores, with their output in a fixed order.
 *
 * A thread claims a few consecutive jobs, which write into a slot of a ring. The oldest unfinished
 * slot may write straight through; the others keep their output until their turn, and wait for it
 * if they have too much. So memory is bounded however many files there are. Each thread has a
 * target of its own.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "run/job.h"

enum {
    RING_SIZE = 128,
    MOST_THREADS = 64,
    WRITE_SIZE = 64 * 1024,
    MOST_KEPT = 256 * 1024
};

struct slot {
    struct buffer out; /* first, so that its drain finds the slot */
    struct buffer messages;
    size_t index, end; /* its jobs */
    bool done;
};

/* The jobs that a thread has claimed and not yet run. */
struct claim {
    size_t next, end;
    size_t size;
    double since;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t turn_moved;
    struct inputs inputs;
    size_t threads;
    size_t next, turn; /* the first job not claimed, and the first not written */
    struct slot ring[RING_SIZE];
    struct buffer pending;              /* the output of small jobs, gathered for one write */
    struct buffer spares[MOST_THREADS]; /* of retired slots, whose pages have been paid for */
    size_t spare_count;
    struct outcome outcome;
    struct {
        void *target, *file, *process;
    } spent[MOST_THREADS];
    _Atomic size_t spent_count;
    cpu_set_t cores; /* those that the process may use; empty if that is not known */

    bool shows_progress, progress_visible, to_terminal;
    double progress_due;
} work = {.lock = PTHREAD_MUTEX_INITIALIZER, .turn_moved = PTHREAD_COND_INITIALIZER};

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void hide_progress(void)
{
    if (work.progress_visible)
        fputs("\r\033[K", stderr);
    work.progress_visible = false;
}

static void show_progress(void)
{
    if (!work.shows_progress || seconds() < work.progress_due)
        return;
    fprintf(stderr, "\r%zu of %zu files", work.turn, work.inputs.count);
    work.progress_visible = true;
    work.progress_due = seconds() + 0.1;
}

static void write_out(struct buffer *buffer)
{
    if (!buffer->used)
        return;
    hide_progress();
    write_to_stdout(buffer);
}

static void drain_slot(struct buffer *out)
{
    const struct slot *slot = (struct slot *)out;
    if (out->used < WRITE_SIZE / 2)
        return;
    pthread_mutex_lock(&work.lock);
    while (work.turn != slot->index && out->used >= MOST_KEPT / 2)
        pthread_cond_wait(&work.turn_moved, &work.lock);
    if (work.turn == slot->index) {
        write_out(&work.pending);
        write_out(out);
    }
    pthread_mutex_unlock(&work.lock);
}

static void retire(struct slot *slot)
{
    if (work.inputs.count == 1 || slot->out.used >= WRITE_SIZE / 16) {
        write_out(&work.pending);
        write_out(&slot->out);
    }
    if (slot->out.used)
        put_bytes(&work.pending, slot->out.data, slot->out.used);
    if (slot->messages.used || work.to_terminal || work.pending.used >= WRITE_SIZE / 2)
        write_out(&work.pending);
    if (slot->messages.used)
        hide_progress();
    write_to_stderr(&slot->messages);
    if (work.spare_count < MOST_THREADS && slot->out.capacity <= WRITE_SIZE)
        work.spares[work.spare_count++] = slot->out;
    else
        buffer_release(&slot->out);
    slot->out = (struct buffer){0};
    buffer_release(&slot->messages);
    slot->done = false;
    work.turn = slot->end;
}

static void hand_in(struct slot *slot, struct outcome outcome)
{
    pthread_mutex_lock(&work.lock);
    slot->done = true;
    work.outcome.status = MAX(work.outcome.status, outcome.status);
    work.outcome.answered += outcome.answered;
    while (work.ring[work.turn % RING_SIZE].done)
        retire(&work.ring[work.turn % RING_SIZE]);
    show_progress();
    pthread_cond_broadcast(&work.turn_moved);
    pthread_mutex_unlock(&work.lock);
}

/* A small file takes less time than passing the lock around, so quick jobs go many at a time. */
static size_t next_claim_size(struct claim *claim)
{
    static const double quick = 300e-6;
    double now = work.inputs.count > 1 ? seconds() : 0;
    size_t size = now - claim->since < quick ? 2 * claim->size : claim->size / 2;
    claim->since = now;
    return MIN(size, RING_SIZE / (3 * work.threads));
}

/* False when none is left. */
static bool claim_jobs(struct claim *claim)
{
    size_t wanted = next_claim_size(claim), count = work.inputs.count;
    pthread_mutex_lock(&work.lock);
    while (work.next < count && work.next >= work.turn + RING_SIZE)
        pthread_cond_wait(&work.turn_moved, &work.lock);
    /* Claims shrink towards the end, so that the threads finish together. */
    claim->size = MAX(MIN(wanted, (count - work.next) / (2 * work.threads)), 1);
    claim->next = work.next;
    claim->end = work.next = MIN(work.next + claim->size, MIN(count, work.turn + RING_SIZE));
    if (claim->next < claim->end && work.spare_count)
        work.ring[claim->next % RING_SIZE].out = work.spares[--work.spare_count];
    pthread_mutex_unlock(&work.lock);
    return claim->next < claim->end;
}

/* A job with messages is the last of its slot, since they must follow its own output. */
static void fill_slot(struct job *job, struct claim *claim)
{
    struct slot *slot = &work.ring[claim->next % RING_SIZE];
    struct outcome outcome = {0};
    slot->out.used = 0;
    slot->out.drain = drain_slot;
    slot->out.colored = settings.colored;
    slot->index = claim->next;
    job->out = &slot->out;
    job->messages = &slot->messages;
    while (claim->next < claim->end && !slot->messages.used) {
        run_job(job, &work.inputs.items[claim->next++]);
        outcome.status = MAX(outcome.status, job->status);
        outcome.answered += job->answered;
    }
    slot->end = claim->next;
    hand_in(slot, outcome);
}

static void *run_thread(void *target)
{
    struct job job = {
        .many = work.inputs.many, .table.selection = &settings.selection, .target = target};
    for (struct claim claim = {0}; claim.next < claim.end || claim_jobs(&claim);)
        fill_slot(&job, &claim);
    table_release(&job.table);
    buffer_release(&job.label);
    /* Exiting frees these much faster than closing them. Kept in reach, they do not look lost. */
    size_t place = work.spent_count++;
    work.spent[place].target = job.target;
    work.spent[place].file = job.file;
    work.spent[place].process = job.process;
    return NULL;
}

static void *run_helper(void *target)
{
    sched_setaffinity(0, sizeof work.cores, &work.cores);
    unshare(CLONE_FILES);
    return run_thread(target);
}

/* The kernel often queues a new thread behind its creator, for milliseconds of a short run. So a
 * helper is started on another core, and then left free to move. */
static bool start_helper(pthread_t *thread, struct eltool_target *target)
{
    pthread_attr_t attributes;
    cpu_set_t others = work.cores;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (pthread_attr_init(&attributes) != 0)
        return false;
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    bool started = pthread_create(thread, &attributes, run_helper, target) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* A thread that cannot be started only makes the run slower. */
static void run_threads(void)
{
    pthread_t threads[MOST_THREADS];
    struct eltool_error ignored; /* a job that lacks a target opens one, or says why it cannot */
    struct eltool_target_options options = settings.target;
    if (work.inputs.count > 1)
        sched_getaffinity(0, sizeof work.cores, &work.cores);
    size_t wanted = settings.jobs ? settings.jobs : (size_t)CPU_COUNT(&work.cores);
    size_t started = 0;
    work.threads = MAX(MIN(MIN(wanted, MOST_THREADS), work.inputs.count), 1);
    options.sibling = eltool_target_open(&options, &ignored);
    for (; started + 1 < work.threads; started++) {
        struct eltool_target *target = eltool_target_open(&options, &ignored);
        if (!start_helper(&threads[started], target)) {
            eltool_target_close(target);
            break;
        }
    }
    run_thread(options.sibling);
    while (started)
        pthread_join(threads[--started], NULL);
}

struct outcome run_jobs(void)
{
    struct eltool_error error;
    struct eltool_target *target = eltool_target_open(&settings.target, &error);
    if (!target) {
        report_error(&error);
        return (struct outcome){EXIT_TROUBLE, 0};
    }
    work.inputs = gather_inputs(target);
    eltool_target_close(target);
    settings.target.regular_files = !work.inputs.irregular;
    work.to_terminal = work.inputs.many && isatty(STDOUT_FILENO);
    work.shows_progress = work.inputs.many && isatty(STDERR_FILENO);
    work.progress_due = work.shows_progress ? seconds() + 1 : 0;
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, &work.pending);
    run_threads();
    write_out(&work.pending);
    hide_progress();
    if (!work.outcome.answered && work.outcome.status != EXIT_TROUBLE)
        complain(NULL, "no ELF program or library was found; links in a folder are not followed");
    buffer_release(&work.pending);
    release_inputs(&work.inputs);
    return work.outcome;
}

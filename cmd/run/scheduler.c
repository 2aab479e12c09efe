/*
 * Running jobs on all cores, with their output in a fixed order.
 *
 * A thread claims a few consecutive jobs, which write into a slot of a ring. The oldest unfinished
 * slot may write straight through; the others keep their output until their turn, and wait for it
 * if they have too much. So memory is bounded however many files there are.
 */
#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

#include "run/job.h"

enum {
    RING_SIZE = 128,
    WRITE_SIZE = 64 * 1024,
    LEAST_WRITTEN_ALONE = 4096,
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
    bool to_terminal;
} work = {.lock = PTHREAD_MUTEX_INITIALIZER, .turn_moved = PTHREAD_COND_INITIALIZER};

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

static void keep_spare(struct buffer *out)
{
    out->used = 0;
    if (work.spare_count < MOST_THREADS && out->capacity <= WRITE_SIZE)
        work.spares[work.spare_count++] = *out;
    else
        buffer_release(out);
    *out = (struct buffer){0};
}

static void retire(struct slot *slot)
{
    if (slot->out.used >= LEAST_WRITTEN_ALONE) {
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
    keep_spare(&slot->out);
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
    show_progress(work.turn, work.inputs.count);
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

static void run_thread(struct eltool_target *target)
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
    if (work.inputs.many)
        start_progress();
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, &work.pending);
    work.threads = threads_for(work.inputs.count);
    run_threads(work.threads, run_thread);
    write_out(&work.pending);
    hide_progress();
    if (!work.outcome.answered && work.outcome.status != EXIT_TROUBLE)
        complain(NULL, "no ELF program or library was found; links in a folder are not followed");
    buffer_release(&work.pending);
    release_inputs(&work.inputs);
    return work.outcome;
}

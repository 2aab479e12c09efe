/*
 * Running jobs on all cores, with their output in a fixed order.
 *
 * A thread claims a few consecutive jobs, which write into a slot of a ring. The oldest unfinished
 * slot may write straight through; the others keep their output until their turn, and wait for it
 * if they have too much. So output takes bounded memory however many files there are.
 *
 * The first thread walks the folders while the others begin, and then takes jobs too.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/threads.h"
#include "run/job.h"

enum {
    RING_SIZE = 128, /* how many jobs the others may be ahead of a slow job */
    LARGEST_CLAIM = RING_SIZE / 3,
    WRITE_SIZE = 64 * 1024,
    LEAST_WRITTEN_ALONE = 4096,
    MOST_KEPT = 256 * 1024
};

struct slot {
    struct buffer out; /* first, so that its drain finds the slot */
    struct buffer messages;
    size_t index, end; /* of the jobs */
    bool done;
};

/* The jobs that a thread has claimed and not yet run. */
struct claim {
    size_t next, end;
    size_t size;
    double since;
    const struct input *next_input;
    struct input inputs[LARGEST_CLAIM]; /* copies, since the list moves as it grows */
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t turn_moved, inputs_added;
    struct input *inputs;
    size_t count;
    struct operands *operands;
    bool begun, walking;
    size_t threads, helper_count;
    pthread_t helpers[MOST_THREADS];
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
} work = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .turn_moved = PTHREAD_COND_INITIALIZER,
          .inputs_added = PTHREAD_COND_INITIALIZER};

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
    for (size_t i = slot->index; i < slot->end; i++) {
        free((char *)work.inputs[i].path);
        free(work.inputs[i].error);
    }
    slot->done = false;
    work.turn = slot->end;
}

static void finish_slot(struct slot *slot, struct outcome outcome)
{
    pthread_mutex_lock(&work.lock);
    slot->done = true;
    work.outcome.status = MAX(work.outcome.status, outcome.status);
    work.outcome.answered += outcome.answered;
    while (work.ring[work.turn % RING_SIZE].done)
        retire(&work.ring[work.turn % RING_SIZE]);
    if (work.operands->many)
        show_progress(work.turn, work.count, work.walking);
    pthread_cond_broadcast(&work.turn_moved);
    pthread_mutex_unlock(&work.lock);
}

/* A small file takes less time than passing the lock around, so quick jobs go many at a time. */
static size_t next_claim_size(struct claim *claim)
{
    static const double quick = 300e-6;
    double now = work.operands->many ? seconds() : 0;
    size_t size = now - claim->since < quick ? 2 * claim->size : claim->size / 2;
    claim->since = now;
    return MIN(size, LARGEST_CLAIM / work.threads);
}

static void wait_for_jobs(void)
{
    for (;;) {
        if (work.next == work.count && work.walking)
            pthread_cond_wait(&work.inputs_added, &work.lock);
        else if (work.next < work.count && work.next >= work.turn + RING_SIZE)
            pthread_cond_wait(&work.turn_moved, &work.lock);
        else
            return;
    }
}

/* False when none is left. */
static bool claim_jobs(struct claim *claim)
{
    size_t wanted = next_claim_size(claim);
    pthread_mutex_lock(&work.lock);
    wait_for_jobs();
    size_t count = work.count;
    /* Claims shrink towards the end, so that the threads finish together. */
    claim->size = MAX(MIN(wanted, (count - work.next) / (2 * work.threads)), 1);
    claim->next = work.next;
    claim->end = work.next = MIN(work.next + claim->size, MIN(count, work.turn + RING_SIZE));
    for (size_t i = claim->next; i < claim->end; i++)
        claim->inputs[i - claim->next] = work.inputs[i];
    claim->next_input = claim->inputs;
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
    for (; claim->next < claim->end && !slot->messages.used; claim->next++) {
        run_job(job, claim->next_input++);
        outcome.status = MAX(outcome.status, job->status);
        outcome.answered += job->answered;
    }
    slot->end = claim->next;
    finish_slot(slot, outcome);
}

static void *run_thread(void *target)
{
    struct job job = {
        .many = work.operands->many, .table.selection = &settings.selection, .target = target};
    for (struct claim claim = {0}; claim.next < claim.end || claim_jobs(&claim);)
        fill_slot(&job, &claim);
    table_release(&job.table);
    buffer_release(&job.label);
    /* Exiting frees these much faster than closing them. Kept in reach, they do not look lost. */
    size_t place = work.spent_count++;
    work.spent[place].target = job.target;
    work.spent[place].file = job.file;
    work.spent[place].process = job.process;
    return job.target;
}

static void begin_output(void)
{
    work.begun = true;
    work.to_terminal = work.operands->many && isatty(STDOUT_FILENO);
    if (settings.header && format_is("tsv"))
        table_header(&settings.selection, &work.pending);
}

static void add_inputs(const struct input *batch, size_t count, bool last)
{
    if (!work.begun)
        begin_output();
    pthread_mutex_lock(&work.lock);
    for (size_t i = 0; i < count; i++) {
        work.inputs = room_for_one_more(work.inputs, work.count, sizeof *work.inputs);
        work.inputs[work.count++] = batch[i];
    }
    work.walking = !last;
    if (work.operands->many)
        show_progress(work.turn, work.count, work.walking);
    pthread_cond_broadcast(&work.inputs_added);
    pthread_mutex_unlock(&work.lock);
    if (work.threads || (!last && work.count < MOST_THREADS))
        return;
    /* A thread that cannot be started only makes the run slower. */
    work.threads = threads_for(work.count, settings.jobs);
    while (work.helper_count + 1 < work.threads &&
           pthread_create(&work.helpers[work.helper_count], NULL, run_thread, NULL) == 0)
        work.helper_count++;
}

void complain_if_none(struct outcome outcome)
{
    if (!outcome.answered && outcome.status != EXIT_TROUBLE)
        complain(NULL, "no ELF program or library was found; links in a folder are not followed");
}

struct outcome run_jobs(void)
{
    struct eltool_target *target = open_first_target();
    struct operands operands = gather_operands(target);
    bool searches = operands.count && settings.command->traits & RESOLVES_LIBRARIES;
    if (searches)
        warn_about_image(target, operands.items[0].path);
    work.operands = &operands;
    walk_operands(target, &operands, add_inputs);
    target = run_thread(target);
    while (work.helper_count)
        pthread_join(work.helpers[--work.helper_count], NULL);
    write_out(&work.pending);
    hide_progress();
    buffer_release(&work.pending);
    free(work.inputs);
    if (searches && work.outcome.status == EXIT_NO && target)
        suggest_overlay(target, operands.items[0].path);
    release_operands(&operands);
    complain_if_none(work.outcome);
    return work.outcome;
}

#include "server/watch/watch.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/client/client.h"
#include "engine/history/news.h"
#include "reports/phrases.h"
#include "server/watch/examine.h"
#include "server/watch/survey.h"
#include "store/series.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_REST = 3600, LONGEST_SHA = 64 };

/* What lasts from poll to poll. None of it is needed after a restart. */
struct watcher {
    const struct watch_request *request;
    const struct job *flags; /* what each poll's job is a copy of */
    struct client client;
    struct listing *verdicts; /* NULL unless there is only one poll */

    struct job job; /* opened anew after a poll that did something, so that nothing piles up */
    struct digest fetched; /* the hash of the remote's view at the last complete fetch */
    char main_tip[LONGEST_SHA + 1];
    bool has_unsent;
    /* While commits wait for the machine to be mended, only a push cuts the rest short. */
    struct digest stuck_at;
    double rest;
    double rest_until;
    /* The last complaint of each kind, which is not repeated. */
    struct digest about_poll, about_fetch, about_server, about_requests;
};

struct poll {
    struct watcher *watcher;
    struct arena arena;
    struct remote_view view;
    struct survey survey;
    double next_due;
    bool was_busy;
    bool has_measured;
    bool is_cut_short; /* to look for something more urgent */
    bool server_failed;
};

/* `trouble` is NULL when all is well. */
static void complain(struct digest *last, const struct error *trouble, const char *relief) {
    struct digest now = {{0}};
    if (trouble)
        now = hash_bytes(trouble->message, strlen(trouble->message));
    if (interrupt_signal() || text_equal(now.hex, last->hex))
        return;
    if (trouble)
        log_warning("%s", trouble->message);
    else
        log_info("%s", relief);
    *last = now;
}

static bool open_job(struct watcher *watcher, struct error *err) {
    struct repo *repo;
    struct store *store;
    return job_repo(&watcher->job, &repo, err) && job_store(&watcher->job, &store, err);
}

static void close_job(struct watcher *watcher) {
    const struct job *flags = watcher->flags;
    job_release(&watcher->job);
    watcher->job = (struct job){.config_path = flags->config_path,
                                .db_path = flags->db_path,
                                .filter = flags->filter,
                                .rebuild = flags->rebuild};
}

/* It borrows the repository and the store: release only its arena. */
static struct job borrow_job(const struct watcher *watcher, const char *checkout) {
    struct job job = watcher->job;
    job.arena = (struct arena){0};
    job.checkout = checkout;
    job.main_tip = *watcher->main_tip ? watcher->main_tip : NULL;
    return job;
}

static void upload(struct poll *poll) {
    struct watcher *watcher = poll->watcher;
    struct error trouble;
    if (!watcher->client.server || !watcher->has_unsent || poll->server_failed ||
        interrupt_signal())
        return;
    poll->server_failed = !exchange_upload(&watcher->client, watcher->job.store, &trouble);
    watcher->has_unsent = poll->server_failed;
    complain(&watcher->about_server, poll->server_failed ? &trouble : NULL,
             "the server has all results again");
}

static void list_verdict(struct listing *verdicts, const struct ref *ref,
                         const struct comparison *verdict) {
    struct buffer summary = {0};
    phrase_verdict(&summary, verdict, buffer_add_text);
    listing_add(verdicts, verdict->head.sha);
    listing_add(verdicts, ref_short_name(ref));
    listing_add(verdicts, outcome_name(verdict->outcome));
    listing_add(verdicts, buffer_text(&summary));
    verdicts->failed |= summary.failed;
    buffer_release(&summary);
}

static bool advance(const struct watcher *watcher, const struct ref *ref, const char *sha,
                    struct error *err) {
    return watching_set_ref(watcher->job.store, watcher->request->remote,
                            (struct ref){ref->name, sha}, err);
}

/* As of this commit, which may have been measured on another branch long before it came to the main
 * one. A server announces the change points that it finds. */
static bool tell_changes(const struct watcher *watcher, struct job *job, struct error *err) {
    size_t runs;
    if (watcher->client.server)
        return true;
    if (!store_count_own_runs(job->store, job->checkout, &runs, err))
        return false;
    job->main_tip = job->checkout;
    if (runs > 0)
        announce_news(job, &(struct arrivals){.shas = {&job->checkout, 1}}, NULL);
    return interrupt_check(err);
}

static bool follow_commit(struct poll *poll, const struct ref *ref, const char *sha,
                          struct error *err) {
    struct watcher *watcher = poll->watcher;
    struct job job = borrow_job(watcher, sha);
    bool is_main = poll->survey.main && text_equal(poll->survey.main->name, ref->name);
    struct examination examination = {.job = &job,
                                      .tip = ref->sha,
                                      .ref_name = ref_short_name(ref),
                                      .link = watcher->client.dashboard};
    struct commit_note note = {.tag = ref_is_tag(ref) ? ref_short_name(ref) : NULL,
                               .is_on_main = is_main};
    size_t runs = 0; /* a tag adds no work to a commit that has been measured, by anyone */
    bool ok = (!note.tag || store_count_own_runs(job.store, sha, &runs, err)) &&
              (runs > 0 || examine_commit(&examination, err)) &&
              note_commit(job.store, sha, note, err) &&
              (!is_main || tell_changes(watcher, &job, err)) && advance(watcher, ref, sha, err);
    if (examination.verdict && watcher->verdicts)
        list_verdict(watcher->verdicts, ref, examination.verdict);
    arena_release(&job.arena);

    watcher->has_unsent = true;
    poll->has_measured |= examination.has_measured;
    if (examination.has_measured)
        upload(poll);
    poll->is_cut_short = ok && examination.has_measured && clock_seconds() > poll->next_due;
    return ok;
}

static bool follow_ref(struct poll *poll, const struct ref *ref, struct error *err) {
    struct watcher *watcher = poll->watcher;
    struct strings shas;
    if (!repo_has_commit(watcher->job.repo, ref->sha)) {
        /* A tag may lead to a file. If a ref has moved since the look, the next one will show. */
        bool is_fetched = text_equal(watcher->fetched.hex, poll->view.hash.hex);
        return is_fetched || fail(err, "'%s' has not been fetched", ref_short_name(ref));
    }
    poll->was_busy = true;
    if (!survey_new_commits(&poll->survey, ref, &shas, err))
        return false;
    for (size_t i = 0; i < shas.count && !poll->is_cut_short; i++)
        if (!interrupt_check(err) || !follow_commit(poll, ref, shas.items[i], err))
            return false;
    return shas.count > 0 || advance(watcher, ref, ref->sha, err);
}

/* A ref that is stuck holds up no other. The error is the first one's. */
static bool follow_refs(struct poll *poll, struct error *err) {
    const struct refs *moved = &poll->survey.moved;
    bool ok = true;
    for (size_t i = 0; i < moved->count && !poll->is_cut_short && !interrupt_signal(); i++) {
        struct error later;
        ok = follow_ref(poll, &moved->items[i], ok ? err : &later) && ok;
    }
    return interrupt_check(err) && ok;
}

/* Under the lock, since unpacking objects would disturb another watcher's measurement. */
static bool fetch_in_turn(struct poll *poll, struct error *err) {
    struct watcher *watcher = poll->watcher;
    int lock;
    if (!machine_lock_take(&lock, err))
        return false;
    bool ok = remote_fetch(watcher->job.repo, &poll->arena, watcher->request->remote, err);
    close(lock);
    return ok;
}

static void fetch(struct poll *poll) {
    struct watcher *watcher = poll->watcher;
    struct error trouble;
    if (text_equal(watcher->fetched.hex, poll->view.hash.hex))
        return;
    poll->was_busy = true;
    bool ok = poll->view.refs.count == 0 || fetch_in_turn(poll, &trouble);
    watcher->fetched = ok ? poll->view.hash : (struct digest){{0}};
    complain(&watcher->about_fetch, ok ? NULL : &trouble, "fetching works again");
}

static bool catch_up(struct poll *poll, struct error *err) {
    struct watcher *watcher = poll->watcher;
    poll->survey = (struct survey){.job = &watcher->job,
                                   .arena = &poll->arena,
                                   .request = watcher->request,
                                   .view = &poll->view};
    fetch(poll);
    if (!interrupt_check(err) || !survey_take(&poll->survey, err))
        return false;
    const struct ref *trunk = poll->survey.main;
    snprintf(watcher->main_tip, sizeof watcher->main_tip, "%s", trunk ? trunk->sha : "");
    if (follow_refs(poll, err)) {
        watcher->rest = watcher->rest_until = 0;
        return true;
    }
    if (poll->has_measured && !poll->is_cut_short) {
        watcher->stuck_at = poll->view.hash;
        watcher->rest = fmin(2 * fmax(watcher->rest, watcher->request->interval), LONGEST_REST);
        watcher->rest_until = clock_seconds() + watcher->rest;
    }
    return false;
}

static bool is_resting(const struct poll *poll) {
    return clock_seconds() < poll->watcher->rest_until &&
           text_equal(poll->watcher->stuck_at.hex, poll->view.hash.hex);
}

/* Under the lock, as fetching is. */
static void tidy(struct repo *repo) {
    int lock;
    struct error trouble;
    if (!machine_lock_take(&lock, &trouble))
        return;
    if (!remote_tidy(repo, &trouble) && !interrupt_signal())
        log_warning("%s", trouble.message);
    close(lock);
}

/* One to a poll, so that new commits do not wait long. A single poll takes them all. */
static void answer_requests(struct poll *poll) {
    struct watcher *watcher = poll->watcher;
    struct error trouble, unreachable;
    /* Uploading tells of a server that is away, and the requests that are here can be answered. */
    if (watcher->client.server && !poll->server_failed)
        exchange_records(&watcher->client, watcher->job.store, &unreachable);
    bool ok, has_answered;
    do {
        struct job job = borrow_job(watcher, NULL);
        ok = requests_answer_one(&job, &has_answered, &trouble);
        arena_release(&job.arena);
        watcher->has_unsent |= has_answered;
        poll->was_busy |= has_answered;
    } while (has_answered && watcher->verdicts);
    complain(&watcher->about_requests, ok ? NULL : &trouble, "bisecting works again");
}

/* What is done whether or not the remote answers. */
static void settle_up(struct poll *poll) {
    struct job job = borrow_job(poll->watcher, NULL);
    if (!poll->has_measured && !interrupt_signal())
        examine_deliver(&job);
    arena_release(&job.arena);
    upload(poll);
    if (poll->has_measured && !poll->is_cut_short && !interrupt_signal())
        tidy(job.repo);
}

/* `next_due` is when to poll again. */
static bool poll_once(struct watcher *watcher, double next_due, struct error *err) {
    struct poll poll = {.watcher = watcher, .next_due = next_due};
    bool is_open = open_job(watcher, err);
    bool ok = is_open && remote_look(watcher->job.repo, &poll.arena, watcher->request->remote,
                                     &poll.view, err);
    bool rests = ok && is_resting(&poll);
    ok = ok && (rests || catch_up(&poll, err));
    if (!rests && !watcher->verdicts)
        complain(&watcher->about_poll, ok ? NULL : err, "watching works again");
    if (ok && !rests && !poll.is_cut_short)
        answer_requests(&poll);
    if (is_open)
        settle_up(&poll);
    arena_release(&poll.arena);
    if (poll.was_busy || !ok)
        close_job(watcher);
    return ok;
}

static bool open_watcher(struct watcher *watcher, struct job *job, struct error *err) {
    const struct watch_request *request = watcher->request;
    const struct config *config;
    struct repo *repo;
    watcher->flags = job;
    watcher->has_unsent = true;
    close_job(watcher);
    if (request->address.server || request->address.project) {
        if (!client_open(&job->arena, request->address, &watcher->client, err))
            return false;
        if (!watcher->client.token)
            return fail(err, "WICK_TOKEN is not set: uploading needs a write token, from 'wick "
                             "token create'");
    }
    return (!job->config_path || job_config(job, &job->arena, NULL, &config, err)) &&
           job_repo(&watcher->job, &repo, err) &&
           remote_check(repo, &job->arena, request->remote, err) && open_job(watcher, err);
}

bool watch_forever(struct job *job, const struct watch_request *request, struct error *err) {
    struct watcher watcher = {.request = request};
    bool ok = open_watcher(&watcher, job, err);
    if (ok)
        log_info("watching '%s', every %s", request->remote,
                 units_format_duration(request->interval).text);
    while (ok && !interrupt_signal()) {
        double next_due = clock_seconds() + request->interval;
        struct error logged;
        poll_once(&watcher, next_due, &logged);
        interrupt_sleep(next_due - clock_seconds(), &logged);
    }
    job_release(&watcher.job);
    if (interrupt_signal())
        log_info("stopped; the next start resumes");
    return ok || interrupt_signal();
}

bool watch_once(struct job *job, const struct watch_request *request, struct buffer *out,
                struct render_options options, struct error *err) {
    static const char *const COLUMNS[] = {"commit", "ref", "verdict", "summary", NULL};
    struct listing verdicts = {.name = "commits", .columns = COLUMNS};
    struct watcher watcher = {.request = request, .verdicts = &verdicts};
    bool ok = open_watcher(&watcher, job, err) && poll_once(&watcher, INFINITY, err);
    job_release(&watcher.job);
    if (verdicts.cells.count == 0 && !verdicts.failed && (!ok || options.format == FORMAT_TEXT)) {
        buffer_add_text(out, ok ? "No new verdict.\n" : "");
        return ok;
    }
    struct error second;
    return listing_finish(out, &verdicts, options, ok ? err : &second) && ok;
}

#include "analyzer/cli/commands/watch.h"

#include "analyzer/cli/cli.h"
#include "gmon/combine/interval.h"
#include "gmon/read/formats.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

struct watch {
    const struct watcher *watcher;
    const struct cli_call *call;
    struct gmon_interval *interval;
    GByteArray *stream; /* all that a pipe or a device has sent; NULL for files */
    gint64 last_time;   /* of the last profile that was read; 0 before the first */
    char *last_complaint;
};

/* A live file gets a screen at each look, since an idle interval is news too. */
static bool show_interval(struct watch *watch, const struct inputs *inputs, GError **error)
{
    struct gmon_profile *profile = inputs->profile;
    /* What a damaged dump lacks would count as new in the next one. */
    if (profile->partial)
        return gmon_fail(error, GMON_ERROR_CUT, "the last dump is not whole");
    bool has_process = profile->threads->len > 0 && !gmon_profile_is_firmware(profile);
    bool is_live = has_process && profile->run.unfinished;
    /* The notices from reading, such as which dump was used, would recur on every screen. */
    if (watch->last_time != 0)
        g_ptr_array_set_size(inputs->notices, 0);
    enum gmon_growth growth = gmon_interval_take(watch->interval, profile, inputs->notices);
    gint64 now = g_get_monotonic_time();
    double seconds = (double)(now - watch->last_time) / G_USEC_PER_SEC;
    watch->last_time = now;
    if (growth == GMON_UNCHANGED && !is_live)
        return true;
    g_autofree char *span = growth == GMON_NEW_RUN ? g_strdup("since the start")
                            : is_live              ? g_strdup_printf("in the last %.1f s", seconds)
                            : has_process          ? g_strdup("at the end of the run")
                                                   : g_strdup("since the dump before");
    return watch->watcher->show(watch->watcher->context, inputs, span, error);
}

static bool open_and_show(struct watch *watch, GError **error)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    g_autoptr(GPtrArray) input_paths = g_ptr_array_new_with_free_func(g_free);
    struct cli_call call = *watch->call;
    call.notices = notices;
    call.input_paths = input_paths;
    struct inputs inputs = *watch->watcher->settings;
    inputs.profile_bytes = watch->stream;
    char *const *last = call.operands + call.operand_count - (watch->stream != NULL);
    bool shown =
        (watch->stream
             ? inputs_load(&inputs, &call, last > call.operands ? last[-1] : NULL, last, 1, error)
             : inputs_open(&inputs, &call, error)) &&
        show_interval(watch, &inputs, error);
    cli_progress(NULL);
    inputs_clear(&inputs);
    return shown;
}

static void complain(struct watch *watch, const char *message)
{
    if (g_strcmp0(message, watch->last_complaint) != 0)
        cli_say("%s", message);
    g_free(watch->last_complaint);
    watch->last_complaint = g_strdup(message);
}

/* Once a profile has been read, a failure may pass with the next one, so it is only told. */
static bool look(struct watch *watch, GError **error)
{
    bool is_first = watch->last_time == 0;
    g_autoptr(GError) failure = NULL;
    if (open_and_show(watch, &failure)) {
        g_clear_pointer(&watch->last_complaint, g_free);
    } else if (failure->code == GMON_ERROR_FORMAT || failure->code == GMON_ERROR_CUT) {
        g_autofree char *message =
            g_strconcat("waiting for a whole dump: ", failure->message, NULL);
        complain(watch, message);
    } else if (is_first) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    } else {
        complain(watch, failure->message);
    }
    return true;
}

static bool watch_files(struct watch *watch, GError **error)
{
    const struct cli_call *call = watch->call;
    const char *named = call->operand_count ? call->operands[call->operand_count - 1] : NULL;
    while (look(watch, error)) {
        if (ferror(stdout))
            return true;
        g_usleep((gulong)(watch->watcher->seconds * G_USEC_PER_SEC));
        if (named && !g_file_test(named, G_FILE_TEST_EXISTS)) {
            cli_say("%s is gone, as a live file is when its program exits", named);
            return true;
        }
    }
    return false;
}

static bool has_more_waiting(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0;
}

/* Each look reads the whole log again, since drained calls are sent only once. So dumps that have
 * piled up get one look together. */
static bool watch_stream(struct watch *watch, int fd, const char *path, GError **error)
{
    GByteArray *bytes = watch->stream;
    bool has_dump = false, is_terminal = isatty(fd);
    while (!ferror(stdout)) {
        size_t fresh = bytes->len;
        ssize_t got = gmon_file_read_more(bytes, fd, is_terminal, path, error);
        if (got < 0)
            return false;
        if (got == 0)
            return watch->last_time ? look(watch, error) : open_and_show(watch, error);
        has_dump = has_dump || gmon_console_log_is_complete(bytes->data, bytes->len, fresh);
        if (has_dump && !has_more_waiting(fd)) {
            has_dump = false;
            if (!look(watch, error))
                return false;
        }
    }
    return true;
}

static bool open_and_watch_stream(struct watch *watch, const char *path, GError **error)
{
    if (watch->call->operand_count > 2)
        return gmon_fail(error, GMON_ERROR_USAGE, "--watch follows %s only as the one profile",
                         path);
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY);
    if (fd < 0)
        return gmon_fail_errno(error, path, "cannot open");
    /* A serial port stays raw, since an interrupt is what usually ends the watch. */
    gmon_make_port_raw(fd, &(struct termios){0});
    watch->stream = g_byte_array_new();
    if (isatty(STDERR_FILENO))
        cli_say("waiting for a dump from %s", strcmp(path, "-") == 0 ? "standard input" : path);
    bool ended = watch_stream(watch, fd, path, error);
    g_clear_pointer(&watch->stream, g_byte_array_unref);
    close(fd);
    return ended;
}

static bool is_stream(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 ||
           (stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)));
}

bool watch_inputs(const struct watcher *watcher, const struct cli_call *call, GError **error)
{
    g_autoptr(GmonInterval) interval = gmon_interval_new();
    struct watch watch = {.watcher = watcher, .call = call, .interval = interval};
    const char *last = call->operand_count ? call->operands[call->operand_count - 1] : NULL;
    bool ended = last && is_stream(last) ? open_and_watch_stream(&watch, last, error)
                                         : watch_files(&watch, error);
    g_free(watch.last_complaint);
    return ended;
}

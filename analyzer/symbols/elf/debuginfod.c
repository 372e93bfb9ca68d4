#include "analyzer/symbols/elf/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The client is loaded on first use. It brings in curl and a TLS library, and linking with those
 * would slow down the start of every report. */
#define CLIENT_LIBRARY "libdebuginfod.so.1"

struct debuginfod_client;
typedef struct debuginfod_client *begin_function(void);
/* With a size of 0, the build id is hex text. Returns a descriptor, or a negative errno value. */
typedef int find_function(struct debuginfod_client *client, const char *build_id, int size,
                          char **path);

/* One client serves the whole process, so that it can keep its connections open. */
static struct {
    void *library;
    struct debuginfod_client *client;
    bool has_failed;
} session;

static bool start_session(GPtrArray *notices)
{
    session.library = dlopen(CLIENT_LIBRARY, RTLD_LAZY);
    begin_function *begin = NULL;
    if (session.library)
        *(void **)&begin = dlsym(session.library, "debuginfod_begin");
    session.client = begin ? begin() : NULL;
    session.has_failed = !session.client;
    if (session.has_failed)
        gmon_notice(notices, "DEBUGINFOD_URLS is set, but " CLIENT_LIBRARY " cannot be loaded; "
                             "install elfutils' debuginfod client to get names from the server");
    return !session.has_failed;
}

/* Returns the path of the file in the client's cache, or NULL. */
static char *download(enum debuginfod_artifact artifact, const char *build_id, GPtrArray *notices)
{
    find_function *find;
    *(void **)&find =
        dlsym(session.library, artifact == DEBUGINFOD_DEBUG_FILE ? "debuginfod_find_debuginfo"
                                                                 : "debuginfod_find_executable");
    char *path = NULL;
    int result = find ? find(session.client, build_id, 0, &path) : -ENOSYS;
    if (result >= 0) {
        close(result);
        return path;
    }
    /* A server that is down would otherwise cost one timeout for each library. */
    session.has_failed = result != -ENOENT && result != -EFBIG;
    if (session.has_failed)
        gmon_notice(notices, "debuginfod gave no debug files: %s; check DEBUGINFOD_URLS",
                    g_strerror(-result));
    return NULL;
}

struct elf_file *debuginfod_open(enum debuginfod_artifact artifact, const char *build_id,
                                 GPtrArray *notices)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (!servers || !servers[strspn(servers, " ")] || session.has_failed ||
        (!session.client && !start_session(notices)))
        return NULL;
    g_autofree char *path = download(artifact, build_id, notices);
    struct elf_file *file = path ? elf_file_open(path, NULL) : NULL;
    if (file && g_strcmp0(file->build_id, build_id) != 0)
        g_clear_pointer(&file, elf_file_close);
    return file;
}

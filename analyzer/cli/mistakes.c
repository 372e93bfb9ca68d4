#include "analyzer/cli/mistakes.h"

#include "analyzer/base/misspelling.h"
#include "analyzer/cli/cli.h"

#include <string.h>

const struct cli_command *find_similar_command(const struct cli_command *const *commands,
                                               const char *word)
{
    const struct cli_command *best = NULL;
    for (size_t least = UNLIKE; *commands; commands++) {
        const char *name = (*commands)->name;
        size_t distance = misspelling_distance(word, strlen(word), name, strlen(name));
        if (distance < least) {
            least = distance;
            best = *commands;
        }
    }
    return best;
}

/* Returns the long option of `command` that is most like `name`, or NULL if none is like it. */
static const char *find_similar_option(const struct cli_command *command, const char *name)
{
    const char *best = NULL;
    size_t least = UNLIKE;
    for (const struct cli_section *section = command->sections; section->options; section++) {
        for (const struct cli_option *option = section->options; option->set; option++) {
            size_t distance = option->name ? misspelling_distance(name, strlen(name), option->name,
                                                                  strlen(option->name))
                                           : UNLIKE;
            if (distance < least) {
                least = distance;
                best = option->name;
            }
        }
    }
    return best;
}

void explain_unknown_option(const struct cli_command *const *commands,
                            const struct cli_command *command, const char *typed)
{
    typed += strspn(typed, "-");
    g_autofree char *name = g_strndup(typed, strcspn(typed, "="));
    g_autoptr(GString) owners = g_string_new(NULL);
    for (; *commands; commands++)
        if (g_strcmp0(find_similar_option(*commands, name), name) == 0)
            g_string_append_printf(owners, "%s%s", owners->len ? ", " : "", (*commands)->name);
    const char *similar = find_similar_option(command, name);
    if (owners->len > 0)
        cli_say("--%s is an option of another command: %s", name, owners->str);
    else if (similar)
        cli_say("did you mean --%s?", similar);
}

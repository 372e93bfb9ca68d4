#include "analyzer/report/export/short_name.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define LONG_NAME 40
#define OPERATOR "operator"

/* `at` is an opening bracket. Returns what follows its partner, or the end. */
static const char *skip_brackets(const char *at)
{
    size_t depth = 0, parentheses = 0;
    do {
        /* Within parentheses, < and > may be operators. */
        if (*at == '(' || *at == ')')
            parentheses += *at == '(' ? 1 : -(size_t)(parentheses > 0);
        else if (parentheses == 0 && strchr("<[", *at))
            depth++;
        else if (parentheses == 0 && strchr(">]", *at) && at[-1] != '-')
            depth--;
        at++;
    } while (*at && depth + parentheses > 0);
    return at;
}

/* `at` follows the word "operator". Returns what follows its symbol or its type. */
static const char *skip_operator(const char *at)
{
    if (g_str_has_prefix(at, "()") || g_str_has_prefix(at, "[]"))
        return at + 2;
    if (*at == ' ')
        return at + strcspn(at, "<(");
    at += strspn(at, "<"); /* a later one starts template arguments */
    return at + strspn(at, "+-*/%^&|~!=>,");
}

static bool follows_operator(const GString *kept, const char *at)
{
    size_t length = strlen(OPERATOR);
    return !g_ascii_isalnum(*at) && *at != '_' && kept->len >= length &&
           strcmp(kept->str + kept->len - length, OPERATOR) == 0;
}

static void keep_outside_brackets(GString *kept, const char *at)
{
    bool after_parameters = false;
    while (*at) {
        const char *end = follows_operator(kept, at) ? skip_operator(at) : at;
        if (end > at) {
            g_string_append_len(kept, at, end - at);
            at = end + (*end == ' ');
        } else if (strchr("<([", *at)) {
            after_parameters |= *at == '(';
            at = skip_brackets(at);
        } else if (*at == ' ' && after_parameters && strcmp(kept->str, "decltype") != 0) {
            at += strcspn(at, ":"); /* "const", or "[clone .cold]" */
        } else if (*at == ' ') {
            if (at[1] != '(' || strcmp(kept->str, "decltype") != 0)
                g_string_truncate(kept, 0); /* that was the return type */
            at++;
        } else {
            after_parameters = false;
            g_string_append_c(kept, *at++);
        }
    }
}

char *short_name_new(const char *name)
{
    if (strlen(name) <= LONG_NAME || *name == '<' || !strpbrk(name, ":("))
        return NULL;
    g_autoptr(GString) kept = g_string_new(NULL);
    keep_outside_brackets(kept, name);
    const char *scope = kept->str, *member = kept->str;
    for (const char *colons; (colons = strstr(member, "::")); member = colons + 2)
        scope = colons == member ? colons + 2 : member;
    return *member && strcmp(scope, name) != 0 ? g_strdup(scope) : NULL;
}

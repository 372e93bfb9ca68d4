/* Counts the distinct words of a made-up text. It is slow, and docs/tutorial.md finds out why. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define NOT_INLINED __attribute__((noinline))

enum { TEXT_WORDS = 300000, VOCABULARY = 20000, BUCKETS = 32768, LETTERS = 6 };

static struct entry {
    char word[LETTERS + 1];
    int count;
    struct entry *next;
} entries[VOCABULARY], *buckets[BUCKETS];
static int distinct;

NOT_INLINED static unsigned hash(const char *word)
{
    unsigned sum = 0;
    for (; *word; word++)
        sum = sum + (unsigned char)*word;
    return sum % BUCKETS;
}

NOT_INLINED static bool same_word(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return *left == *right;
}

NOT_INLINED static void count_word(const char *word)
{
    struct entry **link = &buckets[hash(word)];
    while (*link && !same_word((*link)->word, word))
        link = &(*link)->next;
    if (!*link) {
        *link = &entries[distinct++];
        memcpy((*link)->word, word, LETTERS);
    }
    (*link)->count++;
}

NOT_INLINED static void read_word(char *word)
{
    static unsigned state;
    state = state * 1664525 + 1013904223;
    unsigned digits = (state >> 8) % VOCABULARY * 15013;
    for (int i = 0; i < LETTERS; i++, digits /= 26)
        word[i] = (char)('a' + digits % 26);
}

int main(void)
{
    char word[LETTERS + 1] = "";
    for (int i = 0; i < TEXT_WORDS; i++) {
        read_word(word);
        count_word(word);
    }
    printf("%d distinct words\n", distinct);
    return 0;
}

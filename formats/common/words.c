#include "formats/common/reader.h"

#include <string.h>
#include <strings.h>

char *next_word(char **cursor) {
    char *word = *cursor + strspn(*cursor, BLANKS);
    if (!*word)
        return NULL;
    *cursor = word + strcspn(word, BLANKS);
    if (**cursor)
        *(*cursor)++ = '\0';
    return word;
}

char *pop_word(const char *text, char **end) {
    while (*end > text && strchr(BLANKS, (*end)[-1]))
        --*end;
    if (*end == text)
        return *end + strlen(*end);
    **end = '\0';
    while (*end > text && !strchr(BLANKS, (*end)[-1]))
        --*end;
    return *end;
}

char *text_after(const char *text, const char *prefix) {
    return text_starts_with(text, prefix) ? (char *)text + strlen(prefix) : NULL;
}

bool text_consists_of(const char *text, const char *set) {
    return *text && !text[strspn(text, set)];
}

bool text_is_among(const char *text, size_t length, const char *choices) {
    while (*choices) {
        size_t choice_length = strcspn(choices, "|");
        if (choice_length == length && strncasecmp(text, choices, length) == 0)
            return true;
        choices += choice_length + (choices[choice_length] == '|');
    }
    return false;
}

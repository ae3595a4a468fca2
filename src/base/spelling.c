#include "base/option_parsing.h"

#include <ctype.h>

#define LONGEST_NAME 80

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// Counts insertions, deletions, replacements and swaps of neighbours. Case is free.
static size_t edit_distance(Text a, Text b) {
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a.length; i++) cost[i][0] = (uint8_t)i;
    for (size_t j = 0; j <= b.length; j++) cost[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a.length; i++) {
        for (size_t j = 1; j <= b.length; j++) {
            int best = cost[i - 1][j - 1] + !same_letter(a.bytes[i - 1], b.bytes[j - 1]);
            best = MINIMUM(best, MINIMUM(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a.bytes[i - 1], b.bytes[j - 2]) &&
                same_letter(a.bytes[i - 2], b.bytes[j - 1]))
                best = MINIMUM(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.length][b.length];
}

void spelling_consider(Spelling *spelling, Text candidate) {
    if (spelling->typed.length > LONGEST_NAME || candidate.length > LONGEST_NAME) return;
    size_t tolerance = candidate.length / 4, length = spelling->typed.length;
    if (length > candidate.length + tolerance || length < candidate.length - tolerance) return;
    size_t distance = edit_distance(spelling->typed, candidate);
    if (distance > tolerance || (spelling->nearest.bytes && distance >= spelling->distance)) return;
    spelling->nearest = candidate;
    spelling->distance = distance;
}

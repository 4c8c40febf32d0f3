#include <stdio.h>

static unsigned long long a[8];

static bool read_row(int arity) {
    for (int at = 0; at < arity; at++) {
        if (scanf("%llu", &a[at]) != 1) return false;
    }
    return true;
}

#define EACH(rows, arity) for (int row = 0; row < rows && read_row(arity); row++)

int main(void) {
CASES
}

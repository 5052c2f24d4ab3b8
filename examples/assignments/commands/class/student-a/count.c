#include <stdio.h>

int main(int argc, char **argv) {
    FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;
    if (!file) {
        printf("cannot open %s\n", argv[1]);
        return 1;
    }
    int lines = 0;
    for (int c; (c = getc(file)) != EOF;) lines += c == '\n';
    printf("%d\n", lines);
    return 0;
}

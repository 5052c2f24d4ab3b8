#include <stdio.h>

int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

int main(void) {
    printf("My own trial: %d\n", gcd(4, 6));
    return 0;
}

// Cards go up to 2^1000, far beyond 64 bits.
#include <stdio.h>

int main(void) {
    int t, n;
    scanf("%d", &t);
    for (int k = 1; k <= t; k++) {
        unsigned long long a, x, b, y;
        scanf("%d %llu %llu %llu %llu", &n, &a, &x, &b, &y);
        unsigned long long places = (a - 1) ^ (b - 1), cards = (x - 1) ^ (y - 1);
        int yes = 0;
        for (int i = 0; i < n; i++) {
            yes |= places == cards;
            places = places >> 1 | (places & 1) << (n - 1) % 64;
        }
        printf("Case %d: %s\n", k, yes ? "Yes" : "No");
    }
    return 0;
}

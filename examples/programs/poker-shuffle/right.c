#include <stdio.h>
#include <string.h>

/* Reads a number and stores the n bits of one less than it, lowest first. */
static void read_bits(int n, char *bits) {
    char digits[400];
    unsigned words[32] = {0};
    scanf("%399s", digits);
    for (char *d = digits; *d; d++) {
        unsigned long long carry = *d - '0';
        for (int i = 0; i < 32; i++) {
            carry += words[i] * 10ULL;
            words[i] = (unsigned)carry;
            carry >>= 32;
        }
    }
    for (int i = 0; words[i]-- == 0; i++) {}
    for (int i = 0; i < n; i++)
        bits[i] = words[i / 32] >> i % 32 & 1;
}

int main(void) {
    int t, n;
    scanf("%d", &t);
    for (int k = 1; k <= t; k++) {
        char a[1000], x[1000], b[1000], y[1000], places[2001] = "", cards[1001] = "";
        scanf("%d", &n);
        read_bits(n, a);
        read_bits(n, x);
        read_bits(n, b);
        read_bits(n, y);
        for (int i = 0; i < n; i++) {
            places[i] = places[n + i] = '0' + (a[i] ^ b[i]);
            cards[i] = '0' + (x[i] ^ y[i]);
        }
        printf("Case %d: %s\n", k, strstr(places, cards) ? "Yes" : "No");
    }
    return 0;
}

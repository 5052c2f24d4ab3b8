#include <stdio.h>
#include <string.h>

int main(void) {
    int n, m;
    char grid[10][11], turned[10][11];
    while (scanf("%d %d", &n, &m) == 2) {
        for (int i = 0; i < n; i++)
            scanf("%10s", grid[i]);
        for (int turns = (m % 4 + 4) % 4; turns > 0; turns--) {
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    turned[i][j] = grid[n - 1 - j][i];
            memcpy(grid, turned, sizeof grid);
        }
        for (int i = 0; i < n; i++)
            printf("%.*s\n", n, grid[i]);
    }
    return 0;
}

// A semicolon is missing.
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, m
    while (cin >> n >> m) {
        vector<string> grid(n);
        for (auto &row : grid) cin >> row;
        for (int turns = (m % 4 + 4) % 4; turns > 0; turns--) {
            reverse(grid.begin(), grid.end());
            for (int i = 0; i < n; i++)
                for (int j = 0; j < i; j++) swap(grid[i][j], grid[j][i]);
        }
        for (auto &row : grid) cout << row << '\n';
    }
}

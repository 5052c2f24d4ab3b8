#include <bits/stdc++.h>
using namespace std;

// Reads a number and returns the n bits of one less than it.
bitset<1000> readBits(int n) {
    string digits;
    cin >> digits;
    bitset<1000> bits;
    int borrow = 1;
    for (int i = 0; i < n; i++) {
        int rest = 0;
        for (char &digit : digits) {
            rest = rest * 10 + digit - '0';
            digit = '0' + rest / 2;
            rest %= 2;
        }
        bits[i] = rest ^ borrow;
        if (rest) borrow = 0;
    }
    return bits;
}

int main() {
    int t, n;
    cin >> t;
    for (int k = 1; k <= t; k++) {
        cin >> n;
        auto a = readBits(n), x = readBits(n), b = readBits(n), y = readBits(n);
        string places = (a ^ b).to_string().substr(1000 - n);
        string cards = (x ^ y).to_string().substr(1000 - n);
        bool yes = (places + places).find(cards) != string::npos;
        cout << "Case " << k << ": " << (yes ? "Yes" : "No") << '\n';
    }
}

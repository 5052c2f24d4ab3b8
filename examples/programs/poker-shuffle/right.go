//go:build ignore

package main

import (
	"bufio"
	"fmt"
	"math/big"
	"os"
	"strings"
)

func difference(n int, p, q *big.Int) string {
	one := big.NewInt(1)
	return fmt.Sprintf("%0*b", n, p.Xor(p.Sub(p, one), q.Sub(q, one)))
}

func main() {
	in := bufio.NewReader(os.Stdin)
	var t, n int
	fmt.Fscan(in, &t)
	for k := 1; k <= t; k++ {
		var a, x, b, y big.Int
		fmt.Fscan(in, &n, &a, &x, &b, &y)
		places, cards := difference(n, &a, &b), difference(n, &x, &y)
		answer := "No"
		if strings.Contains(places+places, cards) {
			answer = "Yes"
		}
		fmt.Printf("Case %d: %s\n", k, answer)
	}
}

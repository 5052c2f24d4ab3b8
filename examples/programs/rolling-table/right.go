//go:build ignore

package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	in, out := bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for {
		var n, m int
		if _, err := fmt.Fscan(in, &n, &m); err != nil {
			return
		}
		grid := make([][]byte, n)
		for i := range grid {
			fmt.Fscan(in, &grid[i])
		}
		for turns := (m%4 + 4) % 4; turns > 0; turns-- {
			turned := make([][]byte, n)
			for i := range turned {
				for j := n - 1; j >= 0; j-- {
					turned[i] = append(turned[i], grid[j][i])
				}
			}
			grid = turned
		}
		for _, row := range grid {
			fmt.Fprintf(out, "%s\n", row)
		}
	}
}

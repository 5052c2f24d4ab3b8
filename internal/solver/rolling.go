package solver

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

const (
	maxSide = 10
	// maxSkippedSide bounds the grids that are read past as INVALID.
	maxSkippedSide = 1000
)

// rollingTable is HDU 2135: turn an n by n grid clockwise m times.
// A clean case is "n m" on a line, then its n rows.
type rollingTable struct{}

func (rollingTable) Info() Info {
	return Info{
		Name: "rolling-table", Alias: "hdu2135", Title: "Rolling table",
		Time: time.Second, JavaTime: 3 * time.Second, Memory: 32 << 20, MaxSize: maxSide,
	}
}

func (rollingTable) Header(int) string { return "" }

func (rollingTable) split(in *scanner, out *cutter) error {
	for in.more() {
		if out.summary.Cases == MaxCases {
			return faultAt(in.line, "found more cases than the limit of %d", MaxCases)
		}
		var err error
		if table, n, gridSize := cleanTable(in.ahead()); n > 0 {
			out.slice.Data = append(out.slice.Data, table...)
			in.pos, in.line, in.usedLine = in.pos+len(table), in.line+n+1, in.line+n
			err = out.endCase(n, gridSize)
		} else {
			err = splitTable(in, out)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cleanTable returns the valid case that data starts with, if it is in its clean form already. Otherwise n is 0.
func cleanTable(data []byte) (table []byte, n, gridSize int) {
	const longestHeader, maxDigits = len("10 -2147483648\n"), len("2147483647")
	if len(data) < longestHeader {
		return nil, 0, 0
	}
	at := len("1 ")
	n = int(data[0] - '0')
	if string(data[:3]) == "10 " {
		n, at = maxSide, at+1
	} else if n < 1 || n > 9 || data[1] != ' ' {
		return nil, 0, 0
	}
	signed := data[at] == '-'
	if signed {
		at++
	}
	digits := data[at : at+leadingDigits(data[at:at+maxDigits])]
	at += len(digits)
	// The lowest int32 is left to the slow path.
	inBounds := len(digits) < maxDigits || string(digits) <= "2147483647"
	if len(digits) == 0 || digits[0] == '0' && (signed || len(digits) > 1) || !inBounds || data[at] != '\n' {
		return nil, 0, 0
	}
	grid, clean := cleanGrid(data[at+1:], n)
	if !clean {
		return nil, 0, 0
	}
	return data[:at+1+len(grid)], n, len(grid)
}

func splitTable(in *scanner, out *cutter) error {
	start, caseNumber := len(out.slice.Data), out.summary.Cases+1
	n, invalid, fault := splitTableHeader(in, out, caseNumber)
	if fault != nil {
		return fault
	}
	gridStart := len(out.slice.Data)
	rowsAreTokens := !in.atLineEnd()
	if !rowsAreTokens {
		in.nextLine()
	}
	for index := 1; index <= n; index++ {
		var row []byte
		if rowsAreTokens {
			row = in.token()
		} else {
			row = nextRow(in, n)
		}
		cells := utf8.RuneCount(row)
		if cells != n || !isText(row) {
			return in.unexpected(fmt.Sprintf("row %d of case %d, of length %d", index, caseNumber, n), row)
		}
		if len(row) != cells && out.summary.FirstNonASCII == nil {
			out.summary.FirstNonASCII = faultAt(in.usedLine, "row %s has a cell that is not ASCII", quote(row))
		}
		if invalid == nil {
			out.slice.Data = append(append(out.slice.Data, row...), '\n')
		}
	}
	if invalid != nil {
		return out.endInvalidCase(start, invalid)
	}
	return out.endCase(n, len(out.slice.Data)-gridStart)
}

func splitTableHeader(in *scanner, out *cutter, caseNumber int) (n int, invalid, fault *Fault) {
	side, fault := in.number("n", caseNumber)
	if fault != nil {
		return 0, nil, fault
	}
	value := side.clamped()
	if value < 1 || value > maxSkippedSide {
		return 0, nil, faultAt(in.line, "expected n of case %d, from 1 to %d, found %s", caseNumber, maxSide, side.String())
	}
	n = int(value)
	if n > maxSide {
		invalid = faultAt(in.line, "n = %d is out of bounds (1 to %d)", n, maxSide)
	}
	out.slice.Data = append(side.appendTo(out.slice.Data), ' ')
	turns, fault := in.number("m", caseNumber)
	if fault != nil {
		return 0, nil, fault
	}
	if m := turns.clamped(); invalid == nil && (m < math.MinInt32 || m > math.MaxInt32) {
		invalid = faultAt(in.line, "m = %s is out of bounds (%d to %d)", turns.String(), math.MinInt32, math.MaxInt32)
	}
	out.slice.Data = append(turns.appendTo(out.slice.Data), '\n')
	return n, invalid, nil
}

// nextRow returns the next line that is not skipped, trimmed where that makes it a row.
func nextRow(in *scanner, n int) []byte {
	for {
		line, ok := in.restOfLine()
		if !ok || len(line) > maxItem || utf8.RuneCount(line) == n {
			return line
		}
		trimmed := trimBlanks(line)
		if utf8.RuneCount(trimmed) == n {
			return trimmed
		}
		if len(trimmed) > 0 {
			return line
		}
	}
}

// cleanGrid returns the n rows that data starts with, if they are plain ASCII and need no repair.
func cleanGrid(data []byte, n int) ([]byte, bool) {
	size := n * (n + 1)
	if len(data) < size {
		return nil, false
	}
	grid := data[:size]
	for end := n; end < size; end += n + 1 {
		if grid[end] != '\n' {
			return nil, false
		}
	}
	return grid, bytes.Count(grid, []byte{'\n'}) == n && plainASCII(grid)
}

// plainASCII reports whether every byte is from 1 to 127.
func plainASCII(data []byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	for ; len(data) >= 8; data = data[8:] {
		word := binary.LittleEndian.Uint64(data)
		seen |= word | (word - ones)
	}
	for _, b := range data {
		seen |= uint64(b | (b - 1))
	}
	return seen&highBits == 0
}

func (rollingTable) Solve(slice []byte, firstCase int, out *Answers) error {
	ascii := plainASCII(slice)
	out.Text = slices.Grow(out.Text, len(slice))
	return solveEach(slice, firstCase, out, func(rest []byte, _ int) (int, int) {
		n, turns, header := tableHeader(rest)
		if header == 0 || len(rest)-header < n*(n+1) {
			return 0, 0
		}
		size := n * (n + 1)
		if ascii {
			at := len(out.Text)
			out.Text = out.Text[:at+size]
			turn(out.Text[at:], rest[header:header+size], n, turns)
		} else {
			out.Text, size = turnCodePoints(out.Text, rest[header:], n, turns)
		}
		return header + size, n
	})
}

// tableHeader reads a clean "n m" line, giving m as clockwise quarter turns from 0 to 3.
func tableHeader(data []byte) (n, turns, size int) {
	at := 0
	for ; at < len(data) && at < 2 && data[at] != ' '; at++ {
		n = n*10 + int(data[at]-'0')
	}
	end := bytes.IndexByte(data, '\n')
	if n < 1 || n > maxSide || end < at+2 {
		return 0, 0, 0
	}
	// 100 is a multiple of 4, so the last two digits decide.
	turns = int(data[end-1] - '0')
	if tens := data[end-2] - '0'; tens <= 9 {
		turns += int(tens) * 10
	}
	if data[at+1] == '-' {
		turns = -turns
	}
	return n, turns & 3, end + 1
}

// sources holds, by side and turns, where each cell of the answer is in the grid. Line ends count as cells.
var sources = func() (all [maxSide + 1][4][maxSide * (maxSide + 1)]uint8) {
	for n := 1; n <= maxSide; n++ {
		for cell := range n * (n + 1) {
			row, column := cell/(n+1), cell%(n+1)
			for turns := range 4 {
				all[n][turns][cell] = uint8(row*(n+1) + column)
				if column < n {
					row, column = n-1-column, row
				}
			}
		}
	}
	return all
}()

// turn writes a grid of n rows, each with its line end, turned clockwise.
func turn[Cell byte | rune](dst, grid []Cell, n, turns int) {
	for i, from := range sources[n][turns][:len(dst)] {
		dst[i] = grid[from]
	}
}

func turnCodePoints(dst, data []byte, n, turns int) (text []byte, taken int) {
	var grid, turned [maxSide * (maxSide + 1)]rune
	cells := n * (n + 1)
	for i := range cells {
		cell, size := utf8.DecodeRune(data[taken:])
		grid[i], taken = cell, taken+size
	}
	turn(turned[:cells], grid[:cells], n, turns)
	for _, cell := range turned[:cells] {
		dst = utf8.AppendRune(dst, cell)
	}
	return dst, taken
}

func (rollingTable) randomCase(dst []byte, rng *rand.Rand, n int) []byte {
	if n == 0 {
		n = 1 + rng.IntN(maxSide)
	}
	turns := int64(int32(rng.Uint32()))
	if rng.IntN(4) == 0 {
		turns = int64(rng.IntN(17) - 8)
	}
	return appendTable(dst, rng, n, turns)
}

// appendTable writes a case of visible ASCII cells. It has no spaces, because
// many right solutions read rows as tokens.
func appendTable(dst []byte, rng *rand.Rand, n int, turns int64) []byte {
	dst = append(strconv.AppendInt(dst, int64(n), 10), ' ')
	dst = append(strconv.AppendInt(dst, turns, 10), '\n')
	for range n {
		for range n {
			dst = append(dst, byte('!'+rng.IntN('~'-'!'+1)))
		}
		dst = append(dst, '\n')
	}
	return dst
}

package solver

func pokerSuite() []Dataset {
	rng := splitMix(4759)
	return []Dataset{
		{"sample.in", []byte("3\n1 1 1 2 2\n2 1 2 4 3\n2 1 1 4 2\n")},
		smallDeals(&rng).dataset("small.in"),
		boundaryDeals(&rng).dataset("bounds.in"),
		randomDeals(&rng).dataset("random.in"),
	}
}

// deals gathers cases whose places and cards are counted from 0.
type deals struct {
	count int
	text  []byte
}

func (d *deals) add(n int, a, x, b, y wide) {
	d.count++
	d.text = appendDeal(d.text, n, a, x, b, y)
}

// addDifferences adds a random case in which A xor B is places and X xor Y is cards.
func (d *deals) addDifferences(rng *splitMix, n int, places, cards wide) {
	a, x := rng.wide(n), rng.wide(n)
	places.xor(&a)
	cards.xor(&x)
	d.add(n, a, x, places, cards)
}

func (d *deals) dataset(name string) Dataset {
	return Dataset{name, append([]byte(pokerShuffle{}.Header(d.count)), d.text...)}
}

// smallDeals holds every input up to N = 2, and every pair of differences for
// N = 3 and 4. From 4 on, equal bit counts no longer make a rotation.
func smallDeals(rng *splitMix) *deals {
	var d deals
	for n := 1; n <= 2; n++ {
		size := uint64(1) << n
		for i := range size * size * size * size {
			d.add(n, wide{i / size / size / size}, wide{i / size / size % size}, wide{i / size % size}, wide{i % size})
		}
	}
	for n := 3; n <= 4; n++ {
		size := uint64(1) << n
		for i := range size * size {
			d.addDifferences(rng, n, wide{i / size}, wide{i % size})
		}
	}
	return &d
}

// boundaryDeals tries the ends of the deck at the widths where machine integers give out.
func boundaryDeals(rng *splitMix) *deals {
	var d deals
	for _, n := range []int{31, 32, 63, 64, 65, 128, 129, maxDeckBits} {
		var first, middle wide
		middle.flip(n - 1)
		last := first
		for i := range n {
			last.flip(i)
		}
		d.add(n, first, last, last, first)
		d.add(n, last, last, last, last)
		d.add(n, first, first, last, middle)
		d.add(n, first, first, first, middle)
		d.add(n, first, first, wide{1}, middle)
		places := rng.wide(n)
		for _, shift := range []int{0, 1, n - 1} {
			d.addDifferences(rng, n, places, rotated(places, n, shift))
		}
		cards := places
		cards.flip(n - 1)
		d.addDifferences(rng, n, places, cards)
	}
	return &d
}

// randomDeals makes half its cases rotations. The rest are near misses with as
// many bits set: mirrored, or with two bits swapped.
func randomDeals(rng *splitMix) *deals {
	var d deals
	for i := range 60 {
		widths := [...]struct{ least, most int }{{6, 16}, {17, 64}, {65, 200}, {6, 64}, {201, maxDeckBits}}[i%5]
		n := widths.least + rng.below(widths.most-widths.least+1)
		places := rng.wide(n)
		cards := rotated(places, n, rng.below(n))
		switch rng.below(4) {
		case 0:
			for low := range n / 2 {
				swapBits(&cards, low, n-1-low)
			}
		case 1:
			from, to := rng.below(n), rng.below(n)
			for tries := 0; tries < n && cards.bit(from) == cards.bit(to); tries++ {
				to = (to + 1) % n
			}
			swapBits(&cards, from, to)
		}
		d.addDifferences(rng, n, places, cards)
	}
	return &d
}

func (s *splitMix) wide(n int) (w wide) {
	for i := 0; i*64 < n; i++ {
		w[i] = s.next() & lowBits(n-i*64)
	}
	return w
}

func rotated(w wide, n, shift int) (turned wide) {
	for i := range n {
		if w.bit(i) == 1 {
			turned.flip((i + shift) % n)
		}
	}
	return turned
}

func swapBits(w *wide, i, j int) {
	if w.bit(i) != w.bit(j) {
		w.flip(i)
		w.flip(j)
	}
}

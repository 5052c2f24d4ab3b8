package tuning

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"

	"gradestream/internal/testkit"
)

func setting(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestALargeHeapMayDoubleAndASmallOneGrowsMore(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	limit := setting("/gc/gomemlimit:bytes")
	TuneMemory()
	awaitPercent := func(want uint64) {
		testkit.Eventually(t, fmt.Sprint("GOGC is ", want), func() bool {
			runtime.GC()
			return setting("/gc/gogc:percent") == want
		})
	}
	large := make([]byte, 2*heapTarget)
	awaitPercent(minGCPercent)
	runtime.KeepAlive(large)
	awaitPercent(maxGCPercent)
	if now := setting("/gc/gomemlimit:bytes"); now != limit {
		t.Errorf("the memory limit went from %d to %d", limit, now)
	}
}

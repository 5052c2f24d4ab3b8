package jobs

import (
	"sync"

	"gradestream/internal/grading"
)

// maxNearbyResults bounds, in bytes, the results that wait for a slow reader. It fetches the rest.
const maxNearbyResults = 24 << 20

// nearby holds copies of what this process itself stored for a batch. Reading that back would cost
// a second pass over every byte, and the server keeps a block in memory for ten seconds if it is
// read while it is written.
type nearby struct {
	source grading.Blobs

	mu      sync.Mutex
	results map[int]nearbyResult
	size    int
}

type nearbyResult struct {
	*grading.Result
	size int
}

// KeepNearby spares this process's worker and reader the reading back of one batch's blobs, which
// source holds, and of the results that the broker has acknowledged. All is stored as ever.
func (c *Client) KeepNearby(batchID string, source grading.Blobs) (forget func()) {
	c.nearby.Store(batchID, &nearby{source: source, results: map[int]nearbyResult{}})
	return func() { c.nearby.Delete(batchID) }
}

func (c *Client) nearbyOf(batchID string) *nearby {
	found, _ := c.nearby.Load(batchID)
	near, _ := found.(*nearby)
	return near
}

// keep takes a result that was stored as data.
func (n *nearby) keep(result *grading.Result, data []byte) {
	if n == nil {
		return
	}
	// Encoding repairs text that is not UTF-8, and a replay must print the same. Solved text needs no repair.
	if result.Output == "" {
		result, _ = grading.DecodeResult(data)
		if result == nil {
			return
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.size+len(data) <= maxNearbyResults {
		n.results[result.Task] = nearbyResult{result, len(data)}
		n.size += len(data)
	}
}

// take gives a task's result once, or nil.
func (n *nearby) take(task int) *grading.Result {
	if n == nil {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	kept := n.results[task]
	delete(n.results, task)
	n.size -= kept.size
	return kept.Result
}

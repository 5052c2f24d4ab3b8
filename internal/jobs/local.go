package jobs

import (
	"sync"

	"gradestream/internal/blob"
	"gradestream/internal/grading"
	"gradestream/internal/wire"
)

// maxLocalResults bounds, in bytes, the results that wait for a slow reader. It fetches the rest.
const maxLocalResults = 24 << 20

// localCopies holds copies of what this process itself stored for a batch. Reading that back would cost
// a second pass over every byte, and the server keeps a block in memory for ten seconds if it is
// read while it is written.
type localCopies struct {
	source blob.Source

	mu      sync.Mutex
	results map[int]localResult
	size    int
}

type localResult struct {
	*grading.Result
	size int
}

// KeepLocalCopies spares this process's worker and reader the reading back of one batch's blobs, which
// source holds, and of the results that the broker has acknowledged. All is stored as ever.
func (c *Client) KeepLocalCopies(batchID string, source blob.Source) (forget func()) {
	c.local.Store(batchID, &localCopies{source: source, results: map[int]localResult{}})
	return func() { c.local.Delete(batchID) }
}

func (c *Client) localCopiesOf(batchID string) *localCopies {
	found, _ := c.local.Load(batchID)
	local, _ := found.(*localCopies)
	return local
}

// keep takes a result that was stored as data.
func (n *localCopies) keep(result *grading.Result, data []byte) {
	if n == nil {
		return
	}
	// Encoding repairs text that is not UTF-8, and a replay must print the same. Solved text needs no repair.
	if result.Output == "" {
		result, _ = wire.DecodeResult(data)
		if result == nil {
			return
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.size+len(data) <= maxLocalResults {
		n.results[result.Task] = localResult{result, len(data)}
		n.size += len(data)
	}
}

// take gives a task's result once, or nil.
func (n *localCopies) take(task int) *grading.Result {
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

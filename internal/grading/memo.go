package grading

import (
	"container/list"
	"context"
	"sync"
)

// Memo remembers costly values up to a total weight, dropping the least recently
// used. Callers that ask for one key at the same time share one computation.
type Memo[K comparable, V any] struct {
	// Limit is the total weight kept beside the values in use.
	Limit int64
	// Drop, if set, is called for each value that is forgotten.
	Drop func(V)

	mu      sync.Mutex
	entries map[K]*memoEntry[K, V]
	idle    list.List
	weight  int64
}

type memoEntry[K comparable, V any] struct {
	key    K
	value  V
	weight int64
	ready  chan struct{}
	failed bool
	users  int
	place  *list.Element
}

// Hold returns the value for key, computing it if need be. It is not dropped
// before release is called. Errors are not remembered.
func (m *Memo[K, V]) Hold(ctx context.Context, key K, compute func() (value V, weight int64, err error)) (value V, release func(), err error) {
	for {
		entry, isNew := m.enter(key)
		release = sync.OnceFunc(func() { m.leave(entry) })
		if isNew {
			entry.value, entry.weight, err = compute()
			m.settle(entry, err != nil)
			return entry.value, release, err
		}
		select {
		case <-ctx.Done():
			release()
			return value, release, context.Cause(ctx)
		case <-entry.ready:
		}
		// The failure may have been the other caller's own, such as its cancellation.
		if !entry.failed {
			return entry.value, release, nil
		}
	}
}

// Get is Hold for values that stay usable after they are dropped.
func (m *Memo[K, V]) Get(ctx context.Context, key K, compute func() (value V, weight int64, err error)) (V, error) {
	value, release, err := m.Hold(ctx, key, compute)
	release()
	return value, err
}

func (m *Memo[K, V]) enter(key K) (entry *memoEntry[K, V], isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	entry, known := m.entries[key]
	if !known {
		if m.entries == nil {
			m.entries = map[K]*memoEntry[K, V]{}
		}
		entry = &memoEntry[K, V]{key: key, ready: make(chan struct{})}
		m.entries[key] = entry
	}
	if entry.place != nil {
		m.idle.Remove(entry.place)
		entry.place, m.weight = nil, m.weight-entry.weight
	}
	entry.users++
	return entry, !known
}

func (m *Memo[K, V]) settle(entry *memoEntry[K, V], failed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	entry.failed = failed
	if failed {
		delete(m.entries, entry.key)
	}
	close(entry.ready)
}

func (m *Memo[K, V]) leave(entry *memoEntry[K, V]) {
	var dropped []V
	m.mu.Lock()
	entry.users--
	if entry.users == 0 && !entry.failed {
		entry.place, m.weight = m.idle.PushBack(entry), m.weight+entry.weight
	}
	// The newest value stays even when it alone is over the limit: it is the likeliest to be asked for.
	for m.weight > m.Limit && m.idle.Len() > 1 {
		oldest, _ := m.idle.Remove(m.idle.Front()).(*memoEntry[K, V])
		delete(m.entries, oldest.key)
		m.weight -= oldest.weight
		dropped = append(dropped, oldest.value)
	}
	m.mu.Unlock()
	if m.Drop != nil {
		for _, value := range dropped {
			m.Drop(value)
		}
	}
}

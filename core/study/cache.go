package study

import (
	"reflect"
	"slices"

	"kernelscope/core/work"
)

// recent holds the values of one type of key that were used last, oldest first.
type recent[K, V any] struct{ entries []entry[K, V] }

type entry[K, V any] struct {
	key   K
	value V
}

// Cached returns what compute gives for a key, from the session's cache if the key is among the last few of its type.
// The key is a struct of plain data, compared field by field. compute is given the key, and must read no parameter
// besides. Neither key nor value may change afterwards.
func Cached[K, V any](r *Run, size int, key K, compute func(K) (V, error)) (value V, err error) {
	cache := work.Keep[recent[K, V]](&r.Session.caches)
	at := slices.IndexFunc(cache.entries, func(e entry[K, V]) bool { return reflect.DeepEqual(e.key, key) })
	if at >= 0 {
		value = cache.entries[at].value
		cache.entries = slices.Delete(cache.entries, at, at+1)
	} else {
		if len(cache.entries) >= size { // first, so that the old value's memory can serve the new one
			cache.entries = slices.Delete(cache.entries, 0, 1)
		}
		if value, err = compute(key); err != nil {
			return value, err
		}
	}
	cache.entries = append(cache.entries, entry[K, V]{key, value})
	return value, nil
}

package session

import (
	"hash/maphash"
	"math"
	"slices"

	"dsh-doctor/internal/session/jsontape"
)

// identity stands for a value after its row is gone. Two are equal when JavaScript's === says so.
type identity uint64

const (
	undefined = identity(jsontape.Absent)
	null      = identity(jsontape.Null)
)

// identities hashes with a random seed, so no log can be written to make two values collide.
type identities struct {
	seed    maphash.Seed
	objects identity
}

func (ids *identities) of(value jsontape.Value) identity {
	switch kind := value.Kind(); kind {
	case jsontape.String:
		return identity(maphash.Bytes(ids.seed, value.Text()))
	case jsontape.Number:
		return ^identity(math.Float64bits(value.Float() + 0)) // adding 0 makes -0 into 0
	case jsontape.Array, jsontape.Object:
		ids.objects++
		return ids.objects << 8
	default:
		return identity(kind)
	}
}

func (ids *identities) pair(a, b identity) identity {
	return identity(maphash.Comparable(ids.seed, [2]identity{a, b}))
}

// deep is equal for values with equal content, whatever their spelling and key order. It leaves out the parts in except.
func (ids *identities) deep(value jsontape.Value, depth int, except ...jsontape.Value) identity {
	const deepest = 1000 // below this, spelling counts, which keeps the stack small
	sum := identity(value.Kind())
	switch {
	case slices.Contains(except, value):
		return null
	case value.Kind() < jsontape.Array:
		return ids.of(value)
	case depth > deepest:
		return identity(maphash.Bytes(ids.seed, value.Raw()))
	}
	for item := range value.Items() {
		sum = ids.pair(sum, ids.deep(item, depth+1, except...))
	}
	members := map[identity]identity{}
	for key, member := range value.Members() {
		members[identity(maphash.Bytes(ids.seed, key))] = ids.deep(member, depth+1, except...)
	}
	for key, member := range members {
		sum += ids.pair(key, member)
	}
	return sum
}

// spelling is a far cheaper deep, which is equal only for values that are also written alike.
func (ids *identities) spelling(value, except jsontape.Value) identity {
	before, after := value.Around(except)
	return ids.pair(identity(maphash.Bytes(ids.seed, before)), identity(maphash.Bytes(ids.seed, after)))
}

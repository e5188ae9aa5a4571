package boot

import "slices"

// maxConspirators is the largest group of suspects that is believed to fail only together.
const maxConspirators = 3

// bisection finds the smallest set of suspects that fails, given that all of them together do.
type bisection struct {
	// fails boots with only the given suspects, by index.
	fails func(present []int) (bool, error)
	// likely is how many of the first suspects to try on their own before halving, if that is no more than half.
	likely int
}

// search returns a set of pool that fails by itself, or nil when the trials contradict one another.
// It assumes that the empty set passes; if not, it returns the pool's first suspect.
func (b bisection) search(pool []int) ([]int, error) {
	var found []int
	for len(found) < maxConspirators && len(pool) > 0 {
		// found and pool[:high] fail together; found and pool[:low] pass.
		low, high := 0, len(pool)
		guess := 0
		if found == nil && b.likely <= high/2 {
			guess = b.likely
		}
		for first := true; high-low > 1; first = false {
			middle := (low + high) / 2
			if first && guess > 0 {
				middle = guess
			}
			failed, err := b.fails(slices.Concat(found, pool[:middle]))
			if err != nil {
				return nil, err
			}
			if failed {
				high = middle
			} else {
				low = middle
			}
		}
		found, pool = append(found, pool[high-1]), pool[:high-1]
		if alone, err := b.fails(found); alone || err != nil {
			slices.Sort(found)
			return found, err
		}
	}
	return nil, nil
}

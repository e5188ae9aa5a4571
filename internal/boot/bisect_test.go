package boot

import (
	"fmt"
	"slices"
	"testing"
)

// countedSearch returns what a search finds among 32 suspects, and how many different trials it asked for.
func countedSearch(t *testing.T, likely int, guilty ...int) ([]int, int) {
	t.Helper()
	trials := map[string]bool{}
	found, err := bisection{likely: likely, fails: func(present []int) (bool, error) {
		trials[fmt.Sprint(slices.Sorted(slices.Values(present)))] = true
		return !slices.ContainsFunc(guilty, func(i int) bool { return !slices.Contains(present, i) }), nil
	}}.search(indexes(32))
	if err != nil {
		t.Fatal(err)
	}
	return found, len(trials)
}

// A verdict takes two more boots than the search: the first failure, and the pass without the culprit.
func TestEveryCulpritAndPairAmong32IsFoundWithinTheBudget(t *testing.T) {
	for a := range 32 {
		if found, trials := countedSearch(t, 0, a); !slices.Equal(found, []int{a}) || trials+2 > 8 {
			t.Errorf("culprit %d: found %v in %d trials", a, found, trials)
		}
		for b := a + 1; b < 32; b++ {
			if found, trials := countedSearch(t, 1, a, b); !slices.Equal(found, []int{a, b}) || trials+2 > 16 {
				t.Errorf("pair %d, %d: found %v in %d trials", a, b, found, trials)
			}
		}
	}
}

func TestAHintThatCoversTheCulpritNeverCostsABoot(t *testing.T) {
	for likely := 1; likely <= 32; likely++ {
		for culprit := range likely {
			if _, trials := countedSearch(t, likely, culprit); trials+2 > 8 {
				t.Errorf("culprit %d among %d likely: %d trials", culprit, likely, trials)
			}
		}
	}
}

func TestAGoodHintSavesTheSearch(t *testing.T) {
	if found, trials := countedSearch(t, 1, 0); !slices.Equal(found, []int{0}) || trials != 1 {
		t.Errorf("found %v in %d trials", found, trials)
	}
}

func TestAFailureThatNeverRecursBlamesNobody(t *testing.T) {
	if found, _ := countedSearch(t, 0, -1); found != nil {
		t.Errorf("blamed %v", found)
	}
}

package recover

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"dsh-doctor/internal/checkpoint"
)

var repair, nextRun = job{Task: "repair"}, job{Task: "lock"}

// scenario is a job, the machine that it starts on, and the only two states in which a fault may leave that.
type scenario struct {
	name     string
	start    machine
	job      job
	old, new picture
	// steps are those of a run without a fault.
	steps []string
}

func scenarios(t *testing.T) []scenario {
	broken := newMachine(t)
	old, repaired := broken.picture(), broken.copy(t)
	steps := repaired.succeed(repair).steps
	mended := repaired.picture()

	failing := broken.afterInstall("exit 1")
	killed := broken.copy(t)
	killed.run(job{Task: "repair", Fault: kill, At: slices.Index(steps, "journal.close") + 1})
	all := []scenario{
		{"a repair", broken, repair, old, mended, steps},
		{"a repair whose pnpm fails", failing, repair, old, old, nil},
		{"a rollback", repaired, job{Task: "rollback", Checkpoint: repaired.undoID()}, mended, old, nil},
		{"the run after a kill", killed, nextRun, old, old, nil},
	}
	for i, s := range all[1:] {
		m := s.start.copy(t)
		all[i+1].steps = m.run(s.job).steps
		m.looksLike(s.new)
	}
	return all
}

// check lets the next run come after one that met a fault, and requires one of the two states.
func (s scenario) check(m machine, faulty *running) {
	m.t.Helper()
	if strings.Contains(faulty.stderr.String(), "goroutine ") {
		m.t.Fatal(&faulty.stderr)
	}
	m.succeed(nextRun)
	for _, c := range checkpoint.List(m.home(), "") {
		must(m.t, c.Verify())
	}
	if !faulty.succeeded() && maps.Equal(m.picture(), s.old) {
		return
	}
	if differences := m.picture().differences(s.new); differences != "" {
		m.t.Fatalf("%v: %s\nagainst the old state:%s\nagainst the new:%s", faulty.ProcessState, &faulty.stderr, m.picture().differences(s.old), differences)
	}
	if !maps.Equal(s.old, s.new) { // nothing is lost: the way back is still there
		m.succeed(job{Task: "rollback", Checkpoint: m.undoID()})
		m.looksLike(s.old)
	}
}

func TestCrashes(t *testing.T) {
	t.Parallel()
	all := scenarios(t)
	t.Run("every step is named and reached", func(t *testing.T) { checkSteps(t, all) })
	for seed, s := range all {
		for _, f := range []fault{kill, fullOnce, staysFull} {
			t.Run(fmt.Sprintf("%s meets %s", s.name, f), func(t *testing.T) {
				t.Parallel()
				s.strikeEachStep(t, f)
			})
		}
		t.Run(s.name+" is killed at random", func(t *testing.T) {
			t.Parallel()
			s.killAtRandom(t, rand.New(rand.NewPCG(uint64(seed), 0)), 500/len(all))
		})
	}
}

// samples picks the first time that each step is taken within each larger one. With everyChange, it adds each step that follows a change on disk.
func samples(steps []string, everyChange bool) (picked []int) {
	seen, within := map[string]bool{}, ""
	for i, step := range steps {
		if stage, _, _ := strings.Cut(step, "."); !slices.Contains([]string{"write", "remove", "tree"}, stage) {
			within = step
		}
		if !seen[within+step] || everyChange && strings.HasSuffix(step, ".sync") && !strings.HasPrefix(within, "checkpoint.") {
			picked, seen[within+step] = append(picked, i), true
		}
	}
	return picked
}

func (s scenario) strikeEachStep(t *testing.T, f fault) {
	for _, i := range samples(s.steps, f == kill) {
		step := s.steps[i]
		if f == staysFull && strings.HasPrefix(step, "write.") && step != "write.fill" {
			continue
		}
		t.Run(fmt.Sprint(i+1, " ", step), func(t *testing.T) {
			m, j := s.start.copy(t), s.job
			j.Fault, j.At = f, i+1
			r := m.run(j)
			if r.succeeded() || r.killed() != (f == kill) || len(r.steps) <= i {
				t.Fatalf("the fault went unnoticed: %v after %d steps", r.ProcessState, len(r.steps))
			}
			s.check(m, r)
		})
	}
}

// killAtRandom kills from outside, a random time after a random step, so that a loaded machine spreads the kills as well as an idle one.
func (s scenario) killAtRandom(t *testing.T, random *rand.Rand, kills int) {
	for tries := 20 * kills; kills > 0 && !t.Failed(); tries-- {
		if tries == 0 {
			t.Fatal("the subject keeps ending before the kill")
		}
		step, delay := 1+random.IntN(len(s.steps)), time.Duration(random.IntN(1<<random.IntN(14)))*time.Microsecond
		t.Run(fmt.Sprint(delay, " after step ", step), func(t *testing.T) {
			m := s.start.copy(t)
			r := m.start(s.job).reach(step)
			time.Sleep(delay)
			must(t, r.Process.Kill())
			if r.finish().killed() {
				kills--
				s.check(m, r)
			}
		})
	}
}

// checkSteps holds the source, the scenarios and the manual to one list of steps.
func checkSteps(t *testing.T, all []scenario) {
	named := map[string]bool{}
	for _, dir := range []string{"..", "../../cmd"} {
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				source, _ := os.ReadFile(path)
				for _, call := range regexp.MustCompile(`failpoint\.At\("?([^")]*)`).FindAllSubmatch(source, -1) {
					named[string(call[1])] = true
				}
			}
			return err
		}))
	}
	var reached []string
	for _, s := range all {
		t.Logf("%s: %d steps", s.name, len(s.steps))
		reached = append(reached, s.steps...)
	}
	slices.Sort(reached)
	if reached = slices.Compact(reached); !slices.Equal(reached, slices.Sorted(maps.Keys(named))) {
		t.Errorf("the scenarios reach %v,\nbut the source names %v", reached, slices.Sorted(maps.Keys(named)))
	}
	manual, err := os.ReadFile("../../docs/CHECKPOINTS.md")
	must(t, err)
	for step := range named {
		if !strings.Contains(string(manual), "`"+step+"`") {
			t.Errorf("docs/CHECKPOINTS.md lacks the step %s", step)
		}
	}
}

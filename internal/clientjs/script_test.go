package clientjs

import (
	"fmt"
	"math/rand"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func withPeer(name string) bool { return name == "peer" || slices.Contains(PlatformModules(), name) }

func judge(src string) []Fault { return Parse([]byte(src)).Faults("p", withPeer) }

func TestFaults(t *testing.T) {
	for _, s := range scripts {
		if got := judge(s.source()); !slices.Equal(got, s.faults()) {
			t.Errorf("%s\n got %+v\nwant %+v", s.marked, got, s.faults())
		}
	}
}

func TestSeveralFaultsComeInOrder(t *testing.T) {
	var names []string
	for _, fault := range judge(factory(`require("a"); require("react"); process.env; require("b")`)) {
		names = append(names, fault.Name)
	}
	if want := []string{"a", "process", "b"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestUTF16IsReadAsBrowsersDo(t *testing.T) {
	src, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(good))
	if err != nil {
		t.Fatal(err)
	}
	script := Parse(src)
	if got := script.Faults("p", withPeer); got != nil {
		t.Errorf("under its own name: %+v", got)
	}
	if got := script.Faults("q", withPeer); !slices.Equal(got, []Fault{{Kind: WrongID, Name: "p"}}) {
		t.Errorf("under another name: %+v", got)
	}
}

func TestInputPastTheLimitsIsNotJudged(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "function f%d() { f%d(); f%[2]d() }", i, i+1)
	}
	for name, src := range map[string]string{
		"size":        strings.Repeat(";", MaxSize+1),
		"parentheses": strings.Repeat("(", 100_000),
		"blocks":      strings.Repeat("{", 100_000),
		"patterns":    "var " + strings.Repeat("[", 4_000_000),
		"calls":       factory(doubling.String() + `f0(); require("x")`),
	} {
		if got := judge(src); got != nil {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

// It calls analyse, because Parse would hide a panic.
func TestSplicedScriptsGivePlacesWithinThem(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 20_000 {
		a, b := scripts[random.Intn(len(scripts))].source(), scripts[random.Intn(len(scripts))].source()
		src := a[:random.Intn(len(a)+1)] + b[random.Intn(len(b)+1):]
		for _, fault := range analyse(decode([]byte(src))).Faults("p", withPeer) {
			if fault.Offset < 0 || fault.Length < 0 || fault.Offset+fault.Length > len(src) {
				t.Fatalf("%q: %+v", src, fault)
			}
		}
	}
}

package clientjs

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestV8(t *testing.T) {
	node := lab.Harness(t).Node
	t.Setenv("NODE_OPTIONS", "--require=./absent.cjs")
	all := slices.Concat(scripts, []script{
		{works, "", `process.exit(3)`},
		{works, "", `{ using file = null }`},
		{works, "", `var await = 1`},
		{works, "", strings.Repeat("(", 100_000)},
		{works, "", strings.Repeat(")", MaxSize+1)},
		{Syntax, "", `var r = «/»(/`},
		{Syntax, "", `function f() { «await» g() }`},
	})
	var sources [][]byte
	for _, s := range all {
		sources = append(sources, []byte(s.source()))
	}
	faults, err := V8(t.Context(), node, sources)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range all {
		var got, want []Fault
		if faults[i] != nil {
			got = []Fault{*faults[i]}
		}
		if s.kind == Syntax || s.kind == ModuleSyntax {
			want = s.faults()
		}
		if !slices.Equal(got, want) {
			t.Errorf("%.200s\n got %+v\nwant %+v", s.marked, got, want)
		}
	}
}

func TestV8FailsWithoutAVerdict(t *testing.T) {
	sources := [][]byte{[]byte(good)}
	if _, err := V8(t.Context(), filepath.Join(t.TempDir(), "node"), sources); err == nil {
		t.Error("no error for a missing node")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := V8(cancelled, lab.Harness(t).Node, sources); err == nil {
		t.Error("no error when cancelled")
	}
}

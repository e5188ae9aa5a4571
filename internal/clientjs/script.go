package clientjs

import (
	"bytes"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// MaxSize is the largest script that is judged. A larger one has no faults.
const MaxSize = 16 << 20

// Script is what Parse learned.
type Script struct{ faults []Fault }

// Parse reads a browser half.
func Parse(src []byte) *Script {
	if len(src) > MaxSize {
		return &Script{}
	}
	if _, err := js.Parse(parse.NewInputBytes(bytes.Clone(src)), js.Options{}); err != nil {
		return &Script{faults: []Fault{{Kind: Syntax}}}
	}
	return &Script{}
}

// Faults judges the script as the browser half of the package id.
func (s *Script) Faults(id string, available func(specifier string) bool) []Fault {
	return slices.Clone(s.faults)
}

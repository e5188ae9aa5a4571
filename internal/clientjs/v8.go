package clientjs

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"
	"unicode/utf16"

	"dsh-doctor/internal/lang"
)

//go:embed compile.mjs
var compileScript string

const compileTimeout = 30 * time.Second

// V8 compiles the sources as classic scripts in one node process, and runs none
// of them. Each gets nil, or a Syntax or ModuleSyntax fault. A source that is
// over MaxSize, or nested too deeply for V8, gets nil.
func V8(ctx context.Context, node string, sources [][]byte) ([]*Fault, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	var input bytes.Buffer
	decoded := make([]source, len(sources))
	for i, src := range sources {
		if len(src) <= MaxSize {
			decoded[i] = decode(src)
		}
		fmt.Fprintf(&input, "%d\n%s", len(decoded[i].text), decoded[i].text)
	}

	ctx, cancel := context.WithTimeout(ctx, compileTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, node, "--experimental-vm-modules", "--input-type=module", "--eval", compileScript)
	cmd.Env = append(os.Environ(), "NODE_OPTIONS=")
	cmd.Stdin = &input
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return nil, lang.Errorf("compile scripts with node: %w", err)
	}
	var verdicts []*struct {
		Line, Column int
		Module       bool
	}
	if json.Unmarshal(output, &verdicts) != nil || len(verdicts) != len(sources) {
		return nil, lang.Error("compile scripts with node: it gave no verdicts")
	}
	faults := make([]*Fault, len(sources))
	for i, verdict := range verdicts {
		if verdict == nil {
			continue
		}
		faults[i] = new(decoded[i].rejection(decoded[i].offsetOf(verdict.Line, verdict.Column, utf16.RuneLen)))
		if verdict.Module {
			faults[i].Kind = ModuleSyntax
		}
	}
	return faults, nil
}

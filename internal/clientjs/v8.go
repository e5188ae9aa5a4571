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
	for _, src := range sources {
		if len(src) > MaxSize {
			src = nil
		}
		fmt.Fprintf(&input, "%d\n%s", len(src), src)
	}

	ctx, cancel := context.WithTimeout(ctx, compileTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, node, "--experimental-vm-modules", "--input-type=module", "--eval", compileScript)
	cmd.Env = append(os.Environ(), "NODE_OPTIONS=")
	cmd.Stdin = &input
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("compile scripts with node: %w", err)
	}
	var faults []*Fault
	if json.Unmarshal(output, &faults) != nil || len(faults) != len(sources) {
		return nil, fmt.Errorf("compile scripts with node: %s gave no verdicts", node)
	}
	return faults, nil
}

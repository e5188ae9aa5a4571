package boot

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestAFloodOfErrorsLeavesTheLastOneOnRecord(t *testing.T) {
	p, err := newProbe(filepath.Join(t.TempDir(), "probe"), orders{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(filepath.Join(lab.Harness(t).Bin, "node"), "--input-type=module", "-e", `
		(await import('./channel.mjs')).tellOfDeath()
		process.on('uncaughtException', () => {})
		for (let i = 1; i <= 2000; i++) setImmediate(() => { throw new Error('number ' + i + ' x'.repeat(10000)) })`)
	cmd.Dir = p.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if p.poll(); !strings.HasPrefix(p.Thrown, "Error: number 2000 ") || p.ExitStack == "" {
		t.Errorf("after %d bytes, the last error is %.40q and the exit %q", p.read, p.Thrown, p.ExitStack)
	}
}

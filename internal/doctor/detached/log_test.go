package detached

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dsh-doctor/internal/redact"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line can choose another
	os.Exit(m.Run())
}

func TestASecretIsMaskedWhereverWritesCutIt(t *testing.T) {
	const secret = "sk-Zq7plantedX3v941c8e2b7a90d5f36"
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		file := &log{path: filepath.Join(dir, "log"), clean: redact.New().String}
		_ = os.Remove(file.path)
		s := &stream{log: file}
		padding := rapid.IntRange(maxLineBytes/2-30, maxLineBytes/2).Draw(t, "padding")
		for text := "first " + secret + "\n" + strings.Repeat("x ", padding) + secret + " more\nlast " + secret; text != ""; {
			n := rapid.IntRange(1, len(text)).Draw(t, "write")
			_, _ = s.Write([]byte(text[:n]))
			text = text[n:]
		}
		s.flush()
		data, _ := os.ReadFile(file.path)
		if logged := string(data); strings.Contains(logged, "Zq7") || !strings.HasPrefix(logged, "first ") || !strings.HasSuffix(logged, "last "+redact.Mask+"\n") {
			t.Fatalf("logged %q … %q", logged[:min(40, len(logged))], logged[max(0, len(logged)-100):])
		}
	})
}

func TestAKeyPrintedLineByLineIsMasked(t *testing.T) {
	s := &stream{log: &log{path: filepath.Join(t.TempDir(), "log"), clean: redact.New().String}}
	for _, line := range []string{"-----BEGIN EC PRIVATE KEY-----", "plain words of a body", "-----END EC PRIVATE KEY-----", "afterwards"} {
		_, _ = s.Write([]byte(line + "\n"))
	}
	if data, _ := os.ReadFile(s.log.path); strings.Contains(string(data), "body") || !strings.Contains(string(data), "afterwards") {
		t.Errorf("logged:\n%s", data)
	}
}

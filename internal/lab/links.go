package lab

import (
	"os"
	"path/filepath"
	"testing"
)

// NeedsLinks skips a test where no symbolic link can be made: on most Windows accounts, and under Wine 10, which only claims to.
func NeedsLinks(t testing.TB) {
	t.Helper()
	link := filepath.Join(t.TempDir(), "link")
	_ = os.Symlink(".", link)
	if _, err := os.Readlink(link); err != nil {
		t.Skip("needs symbolic links")
	}
}

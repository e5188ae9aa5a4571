package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// StandIn installs, in a temporary folder, a small imitation of a Harness release that the lab cannot
// install. It borrows Node.js, pnpm and Cordis from base, a real one. Its table of releases is
// testdata/standin/release.mjs; a later or malformed version behaves like the newest there.
func StandIn(t T, base Install, version string) Install {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	in := Install{Bin: filepath.Join(root, "bin"), Node: base.Node, Modules: filepath.Join(root, "node_modules")}
	if err == nil {
		err = layOutStandIn(in, base, version)
	}
	if err != nil {
		t.Fatalf("installing a stand-in for %s: %v", version, err)
	}
	return in
}

func layOutStandIn(in, base Install, version string) error {
	lib := filepath.Join(in.Modules, "@deepseek-ai/dsh/lib")
	if err := errors.Join(
		os.CopyFS(lib, os.DirFS(testdata("standin"))),
		writeFile(filepath.Join(lib, "../package.json"), fmt.Sprintf(`{"version":%q}`, version)),
		os.Mkdir(in.Bin, 0o755),
		os.Symlink(filepath.Join(lib, "bin.js"), filepath.Join(in.Bin, "dsh")),
	); err != nil {
		return err
	}
	for _, tool := range []string{"node", "npm", "pnpm"} {
		if err := os.Symlink(filepath.Join(base.Bin, tool), filepath.Join(in.Bin, tool)); err != nil {
			return err
		}
	}
	if out, err := exec.Command(base.Node, filepath.Join(lib, "install.mjs"), base.Modules).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

// testdata is a path in the repository's testdata folder, wherever the caller runs.
func testdata(rel string) string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(source, "../../../testdata", rel)
}

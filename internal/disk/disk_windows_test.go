package disk

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

func TestWriteWaitsForAReaderAndKeepsTheFileIfItStays(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "patch", "old")
	reader, err := os.Open("patch")
	must(t, err)
	if Write("patch", []byte("new"), 0o600) == nil {
		t.Error("an open file was replaced")
	}
	wantContent(t, "patch", "old")
	if names, _ := filepath.Glob("*"); len(names) != 1 {
		t.Errorf("the folder holds %v", names)
	}
	time.AfterFunc(50*time.Millisecond, func() { _ = reader.Close() })
	put(t, "patch", "new")
	wantContent(t, "patch", "new")
}

func TestLongPaths(t *testing.T) {
	modules := filepath.Join(t.TempDir(), "modules")
	deep := filepath.Join(strings.Repeat(`很长的 folder name\`, 25), "index.js")
	put(t, filepath.Join(modules, deep), "old")
	put(t, filepath.Join(modules, deep), "new")
	must(t, CloneTree(modules, modules+"-saved"))
	wantContent(t, filepath.Join(modules+"-saved", deep), "new")
	if !Writable(filepath.Join(modules, deep)) {
		t.Error("a long path is reported unwritable")
	}
	must(t, RemoveTree(modules))
}

func access(t *testing.T, path string) string {
	t.Helper()
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	must(t, err)
	return descriptor.String()
}

func TestPrivateFoldersAndKeptACLs(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("open", 0o777))
	everyone, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;WD)")
	must(t, err)
	must(t, setACL("open", everyone))
	must(t, os.WriteFile(`open\shared`, nil, 0o666))
	must(t, setACL(`open\shared`, everyone))
	must(t, MkdirPrivate(`open\doctor\run`))
	must(t, os.Mkdir(`open\scratch`, 0o700))
	must(t, ShutOutOthers(`open\scratch`))
	for _, path := range []string{`open\doctor`, `open\doctor\run`, `open\scratch`} {
		if acl := access(t, path); strings.Contains(acl, ";WD)") {
			t.Errorf("%s is open to everyone: %s", path, acl)
		}
	}
	must(t, os.Rename(`open\shared`, `open\doctor\shared`))
	must(t, Write(`open\doctor\shared`, nil, 0o600))
	if after := access(t, `open\doctor\shared`); !strings.Contains(after, ";WD)") {
		t.Errorf("a shared file's ACL has become %s", after)
	}
}

func TestAFileIsLinkedWithoutPrivilege(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, `home\keys`, "secret")
	must(t, linkUnprivileged("keys", `home\link`))
	if !os.SameFile(lstat(t, `home\keys`), lstat(t, `home\link`)) {
		t.Error("the link is another file")
	}
}

func TestJunctions(t *testing.T) {
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		t.Skip("Wine 10 makes no junctions")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(root)
	put(t, `store\插件\index.js`, "code")
	must(t, os.Mkdir("modules", 0o700))
	must(t, linkUnprivileged(`..\store\插件`, `modules\plugin`))
	if !IsLink(lstat(t, `modules\plugin`).Mode()) {
		t.Error("a junction is not taken for a link")
	}
	must(t, CloneTree("modules", "saved"))
	for _, folder := range []string{"modules", "saved"} {
		if found, err := filepath.EvalSymlinks(filepath.Join(root, folder, `plugin\index.js`)); found != filepath.Join(root, `store\插件\index.js`) {
			t.Errorf("%s leads to %q, %v", folder, found, err)
		}
		must(t, RemoveTree(folder))
	}
	wantContent(t, `store\插件\index.js`, "code")
}

func TestATreeIsRemovedUnderARunningProgram(t *testing.T) {
	if os.Getenv("DISK_TEST_IDLE") != "" {
		time.Sleep(time.Minute)
		return
	}
	self, err := os.Executable()
	must(t, err)
	profile := t.TempDir()
	modules := filepath.Join(profile, "node_modules")
	must(t, CloneTree(self, filepath.Join(modules, `doctor\doctor.exe`)))
	program := exec.Command(filepath.Join(modules, `doctor\doctor.exe`), "-test.run", t.Name())
	program.Env = append(os.Environ(), "DISK_TEST_IDLE=1")
	must(t, program.Start())
	plainErr, err := os.RemoveAll(modules), RemoveTree(modules)
	_, statErr := os.Lstat(modules)
	_, _ = program.Process.Kill(), program.Wait()
	if plainErr == nil || err != nil || statErr == nil {
		t.Fatalf("os.RemoveAll: %v; RemoveTree: %v; Lstat: %v", plainErr, err, statErr)
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		must(t, RemoveTree(modules))
		if left, _ := os.ReadDir(profile); len(left) == 0 {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("left after the program's end: %v", left)
		}
	}
}

package scan

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"dsh-doctor/internal/harness"
)

func (h *handmade) registerWorkspaces(folders ...string) {
	var records []string
	for i, folder := range folders {
		records = append(records, fmt.Sprintf(`"w%d":{"path":%q}`, i, folder))
	}
	h.Write("storages/workspace.json", `{"tables":{"workspaces":{`+strings.Join(records, ",")+`}}}`)
}

// inInstallation changes a file of the shared installation, for this test's eyes only.
func (h *handmade) inInstallation(path, text string) {
	h.setup = h.setup.With(harness.Draft{filepath.Join(h.setup.Install.Root(), path): []byte(text)})
}

func TestKoffiVersions(t *testing.T) {
	h := newHandmade(t)
	for version, want := range map[string][]string{"3.1.1": nil, "3.1.3": {"warning KOFFI_VERSION_RISK"}, "3.1.4": {"warning KOFFI_VERSION_RISK"}, "3.1.5": nil} {
		h.inInstallation("koffi/package.json", `{"version":"`+version+`"}`)
		h.expect(checkWindows(h.subject(), "win32", "amd64"), want...)
		h.expect(checkWindows(h.subject(), "win32", "arm64"))
		h.expect(checkWindows(h.subject(), "linux", "amd64"))
	}
}

func TestRootWorkspace(t *testing.T) {
	h := newHandmade(t)
	h.registerWorkspaces(`D:\`, `D:\a`, `C:\`, "")
	h.expect(checkWindows(h.subject(), "win32", "amd64"), "warning ROOT_WORKSPACE C:", "warning ROOT_WORKSPACE D:")
	h.Write("storages/workspace.json", `{"tables":[`)
	h.expect(checkWindows(h.subject(), "win32", "amd64"))
}

func TestPathTruncation(t *testing.T) {
	const cut = "info UTF16_PATH_TRUNCATION"
	h := newHandmade(t)
	check := func() findings { return checkWindows(h.subject(), "win32", "amd64") }
	for folder, want := range map[string][]string{"项目": nil, "软件开发": {cut}, "😀": {cut}, "😁": nil, "\xff": nil} {
		h.setup.Project = filepath.Join(h.Project, folder)
		h.expect(check(), want...)
	}

	h.setup.Project = filepath.Join(h.Project, "开发")
	h.registerWorkspaces(h.setup.Project)
	h.expect(check())
	h.registerWorkspaces()
	h.Write("profiles/web/cordis.patch.yml", "- {id: directory-picker, disabled: true}\n")
	h.expect(check())
	h.Write("profiles/web/cordis.patch.yml", "[]\n")
	h.expect(check(), cut)
	h.inInstallation("@deepseek-ai/dsh-host-directory-picker-native/lib/worker.cjs", "// another decoder")
	h.expect(check())
}

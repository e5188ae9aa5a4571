package scan

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/yamlfile"
)

// checkCredentials quotes nothing from the file, not even a key: a pasted secret can end up as one.
func checkCredentials(s Subject) (found findings) {
	path := s.Locate(harness.CredentialsPlace)
	file := s.Read(path)
	if path == "" || file.Missing() {
		return nil
	}
	if file.Err != nil {
		return unreadable(file, finding.CredentialsShape)
	}
	name := filepath.Base(path)
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
		found = append(found, s.onlyInHome(finding.New(finding.CredentialsMode, s.dataRefused(finding.Say("other users can access %s", name)),
			finding.Say("Its mode is %03o, and the Harness accepts only a file that is private to its owner (600).", uint32(info.Mode().Perm()))).At(finding.InFile(path))))
	}
	parsed := harness.ParseYAML(file, yamlfile.Settings)
	if skipped := pastLimits(parsed); skipped != nil {
		return append(found, skipped...)
	}
	if problem, offset := s.credentialsProblem(parsed); !problem.IsZero() {
		found = append(found, finding.New(finding.CredentialsShape, s.dataRefused(finding.Say("it refuses %s", name)),
			problem.Then(finding.Say("The Doctor never changes this file."))).At(finding.Position(path, file.Data, offset)).
			Try(finding.Say("Correct it, or move it away and enter your key again in the Harness. Then check:"), finding.Doctor(s.Name, "scan")))
	}
	return found
}

func (s Subject) credentialsProblem(parsed harness.YAML) (problem finding.Text, offset int) {
	root := parsed.Root()
	switch version := root.Get("version"); {
	case parsed.Syntax != nil:
		return finding.Say("It cannot be parsed: %s.", finding.Say(parsed.Syntax.Reason)), parsed.Syntax.Offset
	case !parsed.IsMapOrEmpty():
		return finding.Say("It must be a mapping, with a colon and a space after each name."), root.Start
	case root == nil:
		return problem, 0
	case version != nil && version.Kind == yamlfile.Number && s.Dialect().VersionedCredentials:
		return versionedProblem(root)
	case version != nil && version.Kind == yamlfile.Number:
		return finding.Say("A newer Harness rewrote it in a layout with version and refs, which this one cannot read. Use the newer Harness, or give each its own DSH_HOME."), version.Start
	}
	return refsProblem(root)
}

// versionedProblem checks the layout with version, refs and records. What is inside a record is left to the Harness.
func versionedProblem(root *yamlfile.Node) (problem finding.Text, offset int) {
	for _, pair := range root.Pairs {
		switch value := pair.Value; {
		case pair.Key == "version" && value.Text != "1":
			return finding.Say("A newer Harness rewrote it in layout %s, and this one reads only layout 1.", value.Text), value.Start
		case pair.Key == "version":
		case pair.Key != "refs" && pair.Key != "records":
			return finding.Say("In this layout a key belongs under refs, indented by two spaces."), pair.KeyStart
		case value.Kind != yamlfile.Map && value.Kind != yamlfile.Null:
			return finding.Say("%s must be a mapping.", pair.Key), value.Start
		}
	}
	if refs := root.Get("refs"); refs != nil {
		return refsProblem(refs)
	}
	return problem, 0
}

func refsProblem(refs *yamlfile.Node) (problem finding.Text, offset int) {
	for _, pair := range refs.Pairs {
		switch {
		case !isEnvName(pair.Key):
			return finding.Say("A name may hold only letters, digits and underscores, and may not start with a digit."), pair.KeyStart
		case pair.Value.Kind == yamlfile.Null || pair.Value.Kind == yamlfile.String && pair.Value.Text == "":
			return finding.Say("A name has no value. Remove the line instead."), pair.KeyStart
		case pair.Value.Kind != yamlfile.String:
			return finding.Say("A value is %s and must be text. Put it in quotes.", pair.Value.Kind), pair.KeyStart
		}
	}
	return problem, 0
}

func isEnvName(name string) bool {
	const digits, letters = "0123456789", "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name != "" && strings.Trim(name, digits+letters) == "" && !strings.Contains(digits, name[:1])
}

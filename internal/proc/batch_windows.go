package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"dsh-doctor/internal/lang"
)

// throughInterpreter has cmd.exe run a batch file, such as pnpm.cmd, with its arguments intact. Left to
// itself, Windows lets cmd.exe act on & and % in them, and lose the quotes of a path with a space.
func throughInterpreter(cmd *exec.Cmd) error {
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); cmd.Err != nil || extension != ".cmd" && extension != ".bat" {
		return nil
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return err
	}
	cmd.Env = cmd.Environ()
	var line []string
	for i, word := range append([]string{cmd.Path}, cmd.Args[1:]...) {
		if strings.ContainsAny(word, "\"\r\n") {
			return lang.Errorf("%s cannot be given an argument with a quote or a line break", filepath.Base(cmd.Path))
		}
		// The program in the end reads backslashes before a quote in pairs.
		word += word[len(strings.TrimRight(word, `\`)):]
		// Quotes do not protect a %, but what a variable expands to is not expanded again.
		if strings.Contains(word, "%") {
			name := fmt.Sprint("DOCTOR_WORD_", i)
			cmd.Env, word = append(cmd.Env, name+"="+word), "%"+name+"%"
		}
		line = append(line, `"`+word+`"`)
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c "` + strings.Join(line, " ") + `"`
	return nil
}

package report

import (
	"fmt"
	"io"
	"os"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/sys/windows"
)

// enableEscapes switches a console to virtual-terminal mode. It is false for a legacy one, which would print the escapes.
func enableEscapes(out io.Writer) bool {
	var mode uint32
	file, ok := out.(*os.File)
	if !ok || windows.GetConsoleMode(windows.Handle(file.Fd()), &mode) != nil {
		return true
	}
	return windows.SetConsoleMode(windows.Handle(file.Fd()), mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// portable escapes all but ASCII in JSON that is piped or redirected. PowerShell reads that in the console's
// code page, and in GBK the last byte of a Chinese character in UTF-8 can swallow the closing quote.
func (p *Printer) portable(json []byte) []byte {
	if p.width > 0 {
		return json
	}
	ascii := make([]byte, 0, len(json))
	for _, r := range string(json) {
		if r < utf8.RuneSelf {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return ascii
}

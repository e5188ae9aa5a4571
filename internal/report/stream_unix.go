//go:build unix

package report

import "io"

func enableEscapes(io.Writer) bool { return true }

func (*Printer) portable(json []byte) []byte { return json }

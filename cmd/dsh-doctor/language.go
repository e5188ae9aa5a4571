package main

import (
	"strings"

	"dsh-doctor/internal/lang"
)

// chooseLanguage looks for --lang itself, since help and usage errors are worded before flags are parsed.
func chooseLanguage(args []string) {
	lang.Set(lang.Detect())
	for i, arg := range args {
		if arg == "--" {
			return
		}
		if tag, ok := strings.CutPrefix(arg, "--lang="); ok {
			_ = new(languageFlag).Set(tag) // cobra reports a bad one
		} else if arg == "--lang" && i+1 < len(args) {
			_ = new(languageFlag).Set(args[i+1])
		}
	}
}

// languageFlag is the value of --lang: empty unless it was given.
type languageFlag lang.Language

func (f *languageFlag) Set(tag string) error {
	language, err := lang.Parse(tag)
	if err == nil {
		*f = languageFlag(language)
		lang.Set(language)
	}
	return err
}

func (f *languageFlag) String() string { return string(*f) }

func (*languageFlag) Type() string { return "en|zh" }

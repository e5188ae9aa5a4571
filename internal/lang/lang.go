// Package lang words text in the one language of this process. English is the
// source: a format string is also the key of its translation.
package lang

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// Language is a language that the Doctor speaks, by its short tag.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

var inChinese atomic.Bool

// Set chooses the language of everything that is worded from now on.
func Set(language Language) { inChinese.Store(language == Chinese) }

// Current is the language that was set, English at first.
func Current() Language {
	if inChinese.Load() {
		return Chinese
	}
	return English
}

// Parse reads a language tag or a locale's name, such as zh-CN or en_US.UTF-8.
func Parse(tag string) (Language, error) {
	name := strings.ToLower(strings.TrimSpace(tag))
	if end := strings.IndexAny(name, "-_.@"); end >= 0 {
		name = name[:end]
	}
	switch Language(name) {
	case English, "c", "posix":
		return English, nil
	case Chinese:
		return Chinese, nil
	}
	return English, Errorf("the Doctor speaks en (English) and zh (简体中文), not %q", tag)
}

// Detect is the language that the environment or the system asks for, or else English.
func Detect() Language {
	if language, err := Parse(os.Getenv("DSH_DOCTOR_LANG")); err == nil {
		return language
	}
	for _, tag := range preferred() {
		if language, err := Parse(tag); err == nil {
			return language
		}
	}
	return English
}

// preferred follows gettext: LANGUAGE is a list that outranks the locale, unless that is C.
func preferred() []string {
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	if locale == "C" || locale == "POSIX" {
		return nil
	}
	tags := strings.Split(os.Getenv("LANGUAGE"), ":")
	if locale != "" {
		return append(tags, locale)
	}
	return append(tags, systemLanguages()...)
}

// Word is an English text or format in the current language. One with no translation stays as it is.
func Word(english string) string {
	if inChinese.Load() {
		if translated, ok := chinese()[english]; ok {
			return translated
		}
	}
	return english
}

// Sprintf is fmt.Sprintf in the current language.
func Sprintf(format string, args ...any) string {
	if translated := Word(format); translated != format {
		return fmt.Sprintf(translated, inWords(args)...)
	}
	return fmt.Sprintf(format, args...)
}

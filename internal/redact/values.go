package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// longestHarmless bounds the text that is judged, spared and then read again, which keeps a scan linear.
const longestHarmless = 256

// isHarmless reports whether a value is no secret, even under a secret key.
func isHarmless(value string) bool {
	if len(value) > longestHarmless {
		return false
	}
	return len(value) < 4 || isStatus(value) || isReference(value) || isPlaceholder(value) || isLocation(value)
}

// isStatus knows the words that tell about a secret, or that open a sentence about one.
func isStatus(word string) bool {
	const words = " true false null undefined none empty string number object unset missing present absent found " +
		"required optional invalid valid expired unknown configured enabled disabled pending active failed denied " +
		"rejected expected must cannot could does should with from this that check hidden "
	return listed(strings.ToLower(word), words) ||
		hasAnyPrefix(word, "未", "已", "请", "缺", "无", "没", "不") && all(word, isWide)
}

// isReference knows the ways to name a variable instead of giving its value.
func isReference(value string) bool {
	isName := func(s string) bool { return all(s, func(c byte) bool { return isAlnum(c) || oneOf(c, "_.: ") }) }
	for _, form := range [][2]string{{"${{", "}}"}, {"{{", "}}"}, {"${", "}"}, {"$(", ")"}, {"%", "%"}, {"process.env.", ""}, {"$env:", ""}, {"env:", ""}} {
		if rest, ok := strings.CutPrefix(value, form[0]); ok && strings.HasSuffix(rest, form[1]) {
			return isName(strings.TrimSuffix(rest, form[1]))
		}
	}
	if value[0] == '*' { // a YAML alias
		return all(value[1:], func(c byte) bool { return isLetter(c) || oneOf(c, "-_") })
	}
	name, dollar := strings.CutPrefix(value, "$")
	return isName(name) && isWordy(name) && name == strings.ToUpper(name) && (dollar || strings.Contains(name, "_"))
}

func isPlaceholder(value string) bool {
	stem := strings.TrimRight(value, ".…*xX")
	switch {
	case value[0] == '<' && value[len(value)-1] == '>', strings.Contains(value, "你的"):
		return true
	case len(stem) <= len("sk-") && len(value)-len(stem) >= len("..."):
		return true
	}
	return isWordy(value) && slices.ContainsFunc(segments(strings.ToLower(value)), func(word string) bool {
		return listed(word, " your changeme change replace placeholder example dummy todo redacted xxx xxxx ")
	})
}

// isLocation knows paths, versions and package sources, as in "registry-auth-token": "^5.0.2".
func isLocation(value string) bool {
	if hasAnyPrefix(value, "./", "../", "~/", "$DSH_HOME", "<project>", externalPath, "file:", "link:", "npm:", "workspace:", "github:") {
		return true
	}
	if value[0] == '/' || driveLength(value) > 0 {
		return !isOpaque(value) && strings.ContainsAny(value[1:], `/\`)
	}
	version := strings.TrimLeft(value, "^~>=")
	numbers := version[:skip(version, 0, func(c byte) bool { return isDigit(c) || c == '.' })]
	return strings.Count(numbers, ".") == 2 && (numbers == version || version[len(numbers)] == '-')
}

// segments returns the runs of letters and digits, in any script.
func segments(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r < utf8.RuneSelf && !isAlnum(byte(r)) })
}

// isWord reports whether s could be a word of English.
func isWord(s string) bool {
	return s != "" && len(s) <= 14 && isLetter(s[0]) && (all(s[1:], isLower) || all(s, isUpper))
}

// isWordy reports whether s is only words and short tags, such as "not-needed" or "deepseek-v4-pro".
func isWordy(s string) bool {
	parts := segments(s)
	return slices.ContainsFunc(parts, isWord) &&
		!slices.ContainsFunc(parts, func(part string) bool { return len(part) > 2 && !isWord(part) })
}

// tokenLength measures the run of characters that generated keys are made of, with base64's padding.
func tokenLength(s string) int {
	end := skip(s, 0, func(c byte) bool { return isAlnum(c) || oneOf(c, "-_+/.") })
	return skip(s, end, func(c byte) bool { return c == '=' })
}

// jumps counts the changes between letters and digits and from lower to upper case.
// Random text has one in every two or three characters, and names have few.
func jumps(s string) int {
	count := 0
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		if isAlnum(a) && isAlnum(b) && (isDigit(a) != isDigit(b) || isLower(a) && isUpper(b)) {
			count++
		}
	}
	return count
}

// looksGenerated is enough evidence where the context is already suspect.
func looksGenerated(s string) bool {
	return len(s) >= 12 && jumps(s) >= max(3, len(s)/6)
}

// isOpaque is enough evidence with no context. UUIDs and timestamps have no segment this long.
func isOpaque(s string) bool {
	return len(s) >= 20 && jumps(s) >= len(s)/5 &&
		slices.ContainsFunc(segments(s), func(part string) bool { return len(part) > 12 && !isCamelCase(part) })
}

func isCamelCase(s string) bool {
	for i := range len(s) {
		if !isLower(s[i]) && (!isUpper(s[i]) || !isLower(at(s, i+1))) {
			return false
		}
	}
	return true
}

// schemeLength measures the "Bearer " or the like that opens an Authorization value.
func schemeLength(value string) int {
	end := skip(value[:min(len(value), len("bearer"))], 0, isLetter)
	if at(value, end) == ' ' && listed(strings.ToLower(value[:end]), " bearer basic token bot ") {
		return skip(value, end, isBlank)
	}
	return 0
}

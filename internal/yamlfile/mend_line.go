package yamlfile

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const exprTag = "!!js "

func runeLength(text string) int {
	_, size := utf8.DecodeRuneInString(text)
	return size
}

func isNameChar(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-' || r == '.'
}

// leadingName is the word at the start of text, spelled as keys and anchors usually are.
func leadingName(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, isNameChar))]
}

func isName(text string) bool { return text != "" && leadingName(text) == text }

// dropEmpty removes a list item with no value, or a [] that stands alone.
func (m *mender) dropEmpty(entry []line, r reading) []line {
	p := dissect(entry[r.line].text)
	kind, _ := resolve(p.value, m.dialect)
	emptyItem := len(p.dashes) == 1 && p.key == "" && (kind == Null || p.value == "[]")
	switch {
	case r.fault.Reason == ReasonStrayEmpty:
		m.did(FixStrayEmpty)
	case r.fault.Reason == reasonShape && emptyItem && blockEnd(entry, r.line, 1) == r.line+1:
		m.did(FixEmptyItem)
	default:
		return nil
	}
	if isComment(p.afterValue) {
		return withText(entry, r.line, trim(p.afterValue))
	}
	return withText(entry, r.line)
}

// breakLine starts a new line where an entry was appended to a file that lacked a final line break.
func (m *mender) breakLine(entry []line, r reading) []line {
	// An entry appended to a comment shows as a fault in the line below.
	for i := r.line; i >= max(r.line-1, 0); i-- {
		text := entry[i].text
		if at := m.appendedAt(text); at > 0 && !entry[i].aside && (i == r.line || commentStart(text) < at) {
			m.did(FixLineBreak)
			return withText(entry, i, strings.TrimRight(text[:at], " \t"+bom), text[at:])
		}
	}
	return nil
}

func (m *mender) appendedAt(text string) int {
	p := dissect(text)
	if m.root == Map {
		// Only a closing quote or bracket shows where the value ends and the key begins.
		end := quotedLength(p.value)
		if startsWithAny(p.value, "[{") {
			end = strings.LastIndexAny(p.value, "]}") + 1
		}
		if rest := p.value[end:]; end > 0 && isName(rest[:keyLength(rest)]) {
			return p.valueAt + end
		}
		return 0
	}
	from := p.keyAt + quotedLength(p.value)
	for _, start := range []string{"- id: ", "- insert:", "- {"} {
		if i := strings.Index(text[from:], start); i > 0 {
			before := trim(text[:from+i])
			whole := strings.Contains(before, ": ") || startsWithAny(before, "-[#")
			if whole && !strings.HasSuffix(before, ":") && before != "#" && before != "[" {
				return from + i
			}
		}
	}
	return 0
}

// respell corrects the faulty line. A slip that is certain wherever it stands is
// corrected throughout the entry, where it may otherwise pass for text.
func (m *mender) respell(entry []line, r reading) []line {
	text := entry[r.line].text
	for _, rule := range []struct {
		fix        string
		change     func(string) string
		everywhere bool
	}{
		{FixTag, correctTag, true},
		{FixWideColon, narrowColon, true},
		{FixSpace, spaceAfterColon, true},
		{FixSpace, func(text string) string { return spaceAtFault(text, r) }, false},
		{FixCurlyQuote, straightenQuotes, false},
		{FixBackslash, quoteDrivePath, true},
		{FixBackslash, func(text string) string { return keepBackslashes(text, quoteAroundFault(text, r)) }, false},
		{FixQuote, quoteReserved, true},
		{FixQuote, func(string) string { return m.quoteAtFault(entry, r) }, false},
	} {
		changed := rule.change(text)
		if changed == text {
			continue
		}
		m.did(rule.fix)
		entry = withText(entry, r.line, changed)
		if rule.everywhere {
			if swept := rewrite(entry, rule.change); swept != nil {
				return swept
			}
		}
		return entry
	}
	return nil
}

func (p parts) withValue(text, value string) string { return text[:p.valueAt] + value + p.afterValue }

func correctTag(text string) string {
	p := dissect(text)
	at := p.valueAt
	if startsWithAny(p.value, "[{") {
		return text[:at] + strings.NewReplacer(" !js ", " "+exprTag, "[!js ", "["+exprTag).Replace(text[at:])
	}
	tag, _, _ := strings.Cut(p.value, " ")
	if tag == trim(exprTag) || !startsWithAny(tag, "!") || !strings.EqualFold(strings.TrimLeft(tag, "!"), "js") {
		return text
	}
	return quoteTernary(text[:at] + trim(exprTag) + text[at+len(tag):])
}

// quoteTernary quotes code that js-yaml would read as a mapping.
func quoteTernary(text string) string {
	if !strings.Contains(text, exprTag) {
		return text
	}
	p := dissect(text)
	code, ok := strings.CutPrefix(p.value, exprTag)
	if !ok || !strings.Contains(code, "?") || keyLength(trim(code)) == 0 {
		return text
	}
	return p.withValue(text, exprTag+Quote(trim(code)))
}

// separate puts ": " in place of colon where that follows the name at the start of the line.
func separate(text, colon string) string {
	p := dissect(text)
	name := leadingName(text[p.keyAt:])
	rest, found := strings.CutPrefix(strings.TrimLeft(text[p.keyAt+len(name):], " "), colon)
	if name == "" || !found {
		return text
	}
	return strings.TrimRight(text[:p.keyAt]+name+": "+strings.TrimLeft(rest, " "), " ")
}

func narrowColon(text string) string { return separate(text, wideColon) }

func correctColon(text string) string { return spaceAfterColon(narrowColon(text)) }

// spaceAfterColon leaves alone a list item, which may well be text such as host:port.
func spaceAfterColon(text string) string {
	if p := dissect(text); len(p.dashes) > 0 && !isRowKey(leadingName(text[p.keyAt:])) {
		return text
	}
	return spaceAfterAnyColon(text)
}

func spaceAfterAnyColon(text string) string {
	rest := text[dissect(text).keyAt:]
	rest = rest[len(leadingName(rest)):]
	if !startsWithAny(rest, ":") || startsWithWord(rest, ":") || strings.HasPrefix(rest, "://") || strings.HasPrefix(rest, `:\`) {
		return text
	}
	return separate(text, ":")
}

// spaceAtFault adds a space that only the fault shows to be missing.
func spaceAtFault(text string, r reading) string {
	p := dissect(text)
	switch {
	case r.fault.Reason == ReasonTightComment:
		return text[:r.col] + " " + text[r.col:]
	case r.fault.Reason == ReasonNoSpace && quotedLength(text[p.keyAt:]) == r.col-p.keyAt:
		return text[:r.col+1] + " " + text[r.col+1:]
	case r.fault.Reason == ReasonNoSpace:
		return spaceAfterAnyColon(text)
	case startsWithAny(p.key, "-") && isRowKey(p.key[1:]):
		return text[:p.keyAt+1] + " " + text[p.keyAt+1:]
	}
	return text
}

func straightenQuotes(text string) string {
	p := dissect(text)
	if startsWithAny(p.value, "[{") {
		return p.withValue(text, strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace(p.value))
	}
	first, size := utf8.DecodeRuneInString(p.value)
	last, lastSize := utf8.DecodeLastRuneInString(p.value)
	for _, quotes := range []string{`"“”`, "'‘’"} {
		if strings.ContainsRune(quotes, first) && strings.ContainsRune(quotes, last) && size+lastSize > 2 && len(p.value) >= size+lastSize {
			return p.withValue(text, singleQuote(p.value[size:len(p.value)-lastSize]))
		}
	}
	return text
}

// quoteDrivePath also catches "C:\temp", whose escapes are valid but not meant.
func quoteDrivePath(text string) string {
	p := dissect(text)
	if strings.Index(p.value, `:\`) != len(`"C`) || strings.Contains(p.value, `:\\`) {
		return text
	}
	return keepBackslashes(text, p.valueAt)
}

// quoteAroundFault is the column of the double quote that a fault lies in, or -1.
func quoteAroundFault(text string, r reading) int {
	switch r.fault.Reason {
	case ReasonEscape:
		return strings.LastIndexByte(text[:r.col], '"')
	case ReasonOpenQuote:
		return r.col
	}
	return -1
}

// keepBackslashes puts the double-quoted path or pattern at open in single quotes.
func keepBackslashes(text string, open int) string {
	if open < 0 || !startsWithAny(text[open:], `"`) || strings.HasSuffix(text[:open], `\`) {
		return text
	}
	content, rest, closed := strings.Cut(text[open+1:], `"`)
	first, _, _ := strings.Cut(content, `\`)
	path := strings.Contains(content, `:\`) || slices.Contains([]string{".", "..", "~"}, first) ||
		strings.HasPrefix(content, `\\`) || startsWithAny(first, "%$")
	// Outside a path, a valid escape beside an invalid one may be meant.
	if !closed || !strings.Contains(content, `\`) || !path && hasValidEscape(content+`"`) {
		return text
	}
	if len(content) > 2 {
		content = content[:1] + strings.ReplaceAll(content[1:], `\\`, `\`)
	}
	return text[:open] + singleQuote(content) + rest
}

func hasValidEscape(text string) bool {
	text = strings.ReplaceAll(text, `\\`, "")
	for i := range len(text) - 1 {
		if text[i] == '\\' {
			if _, length := respellEscape(text[i:]); length > 0 {
				return true
			}
		}
	}
	return false
}

// quoteReserved quotes a key or a value whose first character YAML reserves.
func quoteReserved(text string) string {
	switch p := dissect(text); {
	case startsWithAny(p.key, "@"):
		return text[:p.keyAt] + Quote(p.key) + text[p.keyAt+len(p.key):]
	case startsWithAny(p.value, "@%`") && !p.loose():
		return p.withValue(text, Quote(p.value))
	}
	return text
}

// quoteAtFault quotes the value at the fault if it can only have been meant as text or code.
func (m *mender) quoteAtFault(entry []line, r reading) string {
	text := entry[r.line].text
	p := dissect(text)
	code, isCode := strings.CutPrefix(p.value, exprTag)
	code = trim(code)
	end := p.valueAt + len(p.value)
	switch {
	case r.col < p.valueAt || r.col >= end || r.fault.Limit:
	case startsWithAny(text[r.col:], "@%`*") && r.col > p.valueAt && !isCode && !startsWithAny(p.value, `*"'`) || p.loose():
		return m.quoteInFlow(text, r.col, end)
	case blockEnd(entry, r.line, p.owner()+1) > r.line+1, strings.HasSuffix(p.value, ":"):
	case isCode && m.dialect == Patch && r.fault.Reason != ReasonOpenQuote && r.fault.Reason != ReasonOpenBracket && quotedLength(code) < len(code):
		return p.withValue(text, exprTag+singleQuote(code))
	case startsWithAny(p.value, "*") && !m.mayBeAlias(p.value) && p.key != "<<" && p.key != "config":
		return p.withValue(text, Quote(p.value))
	case r.fault.Reason == ReasonColonInValue || r.fault.Reason == ReasonCurlyQuote:
		// After a row key or a section name, a second key means that a line break was lost.
		structural := m.root == List && isRowKey(p.key) && p.keyAt <= len("- ") || p.key == "config" || p.keyAt == 0
		if !structural && !startsWithAny(p.value, `[{"'&!*`) {
			return p.withValue(text, Quote(p.value))
		}
	}
	return text
}

func (m *mender) quoteInFlow(text string, start, end int) string {
	length := strings.IndexAny(text[start:end]+",", ",]}")
	value := trim(text[start : start+length])
	inFlow := start+length < end || strings.ContainsAny(text[:start], "[{,")
	if !inFlow || !startsWithAny(value, "@%`*") || m.mayBeAlias(value) || keyLength(value) > 0 {
		return text
	}
	return text[:start] + Quote(value) + text[start+len(value):]
}

// mayBeAlias reports whether a value could be an alias whose anchor is misspelled or set aside.
func (m *mender) mayBeAlias(value string) bool {
	return value[0] == '*' && m.named && isName(value[1:]) && value[1] != '.'
}

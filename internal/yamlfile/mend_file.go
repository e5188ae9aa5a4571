package yamlfile

import (
	"slices"
	"strings"
)

// isHeader reports whether a line may stand before the document's first value.
func isHeader(text string) bool {
	return isVersion(text) || startsWithWord(text, "---") && !hasContent(text[3:])
}

func isVersion(text string) bool {
	version := dissect(text).value
	return startsWithAny(text, "%") && (version == "%YAML 1.1" || version == "%YAML 1.2")
}

// tidy removes what pasting and concatenation leave between entries, and slips
// that would parse as something nobody meant. The header ends with the opening ---.
func (m *mender) tidy(lines []line) (header, body []line) {
	for _, rule := range []struct {
		fix    string
		change func(string) string
	}{
		{FixBOM, func(text string) string { return strings.TrimLeft(text, bom) }},
		{FixWideSpace, narrowSpaces},
		{FixQuote, quoteTernary},
		{FixFence, blankFence},
	} {
		if changed := rewrite(lines, rule.change); changed != nil {
			m.did(rule.fix)
			lines = dropBlanked(lines, changed)
		}
	}
	first := nextLive(lines, -1)
	if first < len(lines) && isVersion(lines[first].text) {
		first = nextLive(lines, first)
	}
	if first < len(lines) && startsWithAny(lines[first].text, "-") && isHeader(lines[first].text) {
		header, lines = slices.Clip(lines[:first+1]), lines[first+1:]
	}
	return header, m.dropSeparators(m.dedentStart(m.dropSeparators(lines)))
}

// dropBlanked leaves out the lines that a change emptied.
func dropBlanked(before, after []line) []line {
	kept := after[:0]
	for i, l := range after {
		if l.text != "" || before[i].text == "" {
			kept = append(kept, l)
		}
	}
	return kept
}

func blankFence(text string) string {
	if isFence(text) {
		return ""
	}
	return text
}

// dropSeparators removes document markers and top-level empty collections, but no comment.
func (m *mender) dropSeparators(lines []line) []line {
	changed := slices.Clone(lines)
	for i := range changed {
		text := changed[i].text
		if changed[i].aside {
			continue
		}
		if isDocumentMarker(text) {
			m.did(FixDocuments)
			text = trim(text[3:])
		}
		if isHeader(text) {
			text = trim(dissect(text).afterValue)
		}
		if rest, found := cutEmptyRoot(text); found {
			m.did(FixStrayEmpty)
			text = strings.TrimLeft(rest, " \t"+bom)
		}
		changed[i].text = text
	}
	return dropBlanked(lines, changed)
}

// cutEmptyRoot also knows the null that a tool writes for an empty document.
func cutEmptyRoot(text string) (rest string, found bool) {
	if startsWithAny(text, "n~") {
		if p := dissect(text); p.key == "" && (p.value == "null" || p.value == "~") {
			return p.afterValue, true
		}
	}
	return cutEmptyCollection(text)
}

// dedentStart moves the first entries to the margin if they were pasted indented.
func (m *mender) dedentStart(lines []line) []line {
	first := nextLive(lines, -1)
	if first == len(lines) || indentOf(lines[first].text) == 0 {
		return lines
	}
	m.did(FixIndent)
	by := indentOf(lines[first].text)
	return moveLines(lines, first, blockEnd(lines, first, by), -by)
}

// narrowSpaces replaces wide spaces in a line's margin and after its dash or
// colon. A full-width space in the margin has no sure width, so it becomes a tab.
func narrowSpaces(text string) string {
	if !strings.ContainsAny(text, wideSpaces) {
		return text
	}
	narrow := func(r rune) rune {
		if strings.ContainsRune(wideSpaces, r) {
			return ' '
		}
		return r
	}
	rest := strings.TrimLeft(text, " \t"+wideSpaces)
	margin := strings.Map(narrow, strings.ReplaceAll(text[:len(text)-len(rest)], "\u3000", "\t"))
	narrowed := strings.Map(narrow, rest)
	p := dissect(narrowed)
	switch {
	case p.loose() && p.value != "" && startsWithAny(text, " ") && strings.Contains(margin, "\t"):
		return text // a Chinese paragraph opens with full-width spaces
	case p.key != "" && !isName(p.key):
		return margin + rest
	}
	// Narrowing keeps the number of characters, so the value starts at the same one.
	head := narrowed[:p.valueAt]
	for range head {
		rest = rest[runeLength(rest):]
	}
	return margin + head + rest
}

// toBlockStyle rewrites a bracketed root that other entries follow, keeping its comments.
func (m *mender) toBlockStyle(entry []line, r reading) []line {
	m.did(FixFlow)
	a, _ := adapt(r.text, m.dialect) // the entry has just been read
	var texts []string
	from := 0
	for _, t := range append(a.tokens, token{start: len(r.text)}) {
		texts = append(texts, slices.DeleteFunc(strings.Split(r.text[from:t.start], "\n"), func(s string) bool { return !isComment(s) })...)
		from = t.end
	}
	for i := range texts {
		texts[i] = trim(texts[i])
	}
	if r.root.entries() > 0 {
		texts = append(texts, strings.Split(Render(r.root), "\n")...)
	}
	first := r.lineOf(r.root.Start)
	aside := slices.DeleteFunc(slices.Clone(entry), func(l line) bool { return !l.aside })
	return append(aside, withText(entry[first:first+1], 0, texts...)...)
}

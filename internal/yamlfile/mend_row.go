package yamlfile

import "strings"

// restoreDash gives a row its dash back, where it has run into the row above or opens an insert.
func (m *mender) restoreDash(entry []line, r reading) []line {
	for _, i := range []int{r.line, previousLive(entry, r.line)} {
		if m.root != List || i < 0 {
			break
		}
		p := dissect(entry[i].text)
		if !startsRow(p.key) || len(p.dashes) > 0 || strings.Contains(p.margin, "\t") {
			continue
		}
		if col := lostDashColumn(entry, i, p); col >= 0 {
			m.did(FixDash)
			return withText(entry, i, spaces(col)+"- "+entry[i].text[p.keyAt:])
		}
	}
	return nil
}

func lostDashColumn(entry []line, i int, p parts) int {
	below := hangingColumn(entry, i, parts{})
	// Deleting only the dash leaves the key one column left of its siblings.
	shifted := p.key == "id" && below == p.keyAt+1 && p.keyAt > 0
	above := previousLive(entry, i)
	if above < 0 || dissect(entry[above].text).key == "insert" {
		if shifted {
			return p.keyAt - 1
		}
		return -1
	}
	item := above
	for item >= 0 && indentOf(entry[item].text) >= p.keyAt {
		item = previousLive(entry, item)
	}
	if item < 0 {
		return -1
	}
	first := dissect(entry[item].text)
	if len(first.dashes) != 1 || !startsRow(first.key) || first.keyAt != first.dashes[0]+len("- ") || p.keyAt > first.keyAt {
		return -1
	}
	repeated := first.key == p.key && (p.opens() || first.value != p.value)
	// An insert right under an id may be meant for that group.
	if repeated || p.keyAt < first.keyAt && item != above {
		return first.dashes[0]
	}
	return -1
}

// restoreColon completes a key that every row may have, when it stands among a row's own keys.
func (m *mender) restoreColon(entry []line, r reading) []line {
	for _, i := range []int{r.line, previousLive(entry, r.line)} {
		if m.root != List || i < 0 {
			break
		}
		text := entry[i].text
		p := dissect(text)
		key := leadingName(p.value)
		rest := p.value[len(key):]
		value := trim(strings.TrimPrefix(trim(rest), "="))
		if p.key != "" || rest != "" && !startsWithAny(rest, " =") || rowOf(entry, i) < 0 {
			continue
		}
		certain := false
		switch key {
		case "config", "insert":
			certain = value == "" && childrenEnd(entry, i) > i+1 && hangingColumn(entry, i, parts{}) >= p.keyAt
		case "id", "name":
			certain = isName(value) || value != "" && quotedLength(value) == len(value)
		case "disabled":
			certain = value == "true" || value == "false" || strings.HasPrefix(value, exprTag)
		}
		if certain && !entry[i].unended {
			m.did(FixColon)
			return withText(entry, i, p.withValue(text, trim(key+": "+value)))
		}
	}
	return nil
}

// rowOf returns the first line of the patch entry or inserted row that has line i among its own keys, or -1.
func rowOf(entry []line, i int) int {
	row := i
	if len(dissect(entry[i].text).dashes) == 0 {
		row = parentLine(entry, i)
	}
	if row < 0 {
		return -1
	}
	first := dissect(entry[row].text)
	if len(first.dashes) == 0 || indentOf(entry[i].text) > first.keyAt {
		return -1
	}
	if list := parentLine(entry, row); list >= 0 && !holdsRows(entry, list) {
		return -1
	}
	return row
}

// holdsRows reports whether line i opens an insert, or the config of a group.
func holdsRows(entry []line, i int) bool {
	key := dissect(entry[i].text).key
	return key == "insert" || key == "config"
}

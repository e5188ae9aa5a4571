package redact

import "strings"

// memberRank is the rank of what stands inside a collection under a key of the given rank.
// A mapping's members often are plain settings, such as a provider beside its key.
func (s *scanner) memberRank(parent rank, named bool) rank {
	if s.reading == excerpt && parent >= rankGroup || parent == rankSecret && !named {
		return rankSecret
	}
	return rankSuspect
}

// nested masks the lines that belong to the key that opens head: a block scalar, a list,
// a mapping, or the rest of a wrapped value. value is what follows the key on its own line.
func (s *scanner) nested(head line, rank rank, value string, inConfig bool) {
	value, _, _ = strings.Cut(value, "#")
	value += " " // a tag or anchor may be all that there is
	value = strings.TrimSpace(value[skipProperties(value, 0):])
	block := value != "" && oneOf(value[0], "|>") && len(value) <= len("|2-")
	collection := value == "" || hasAnySuffix(value, "[", "{")
	if head.start < s.nestedEnd[rank] || !block && !collection && !inConfig {
		return
	}
	if head.item {
		head.indent += len("- ")
	}
	for l, ok := s.nextLine(head.end); ok; l, ok = s.nextLine(l.end) {
		if l.start == l.end {
			continue
		}
		// YAML lets a list stand level with its key.
		if l.indent < head.indent || l.indent == head.indent && (!l.item || value != "") || l.quoted != head.quoted {
			return
		}
		start, named := s.afterName(l)
		comment := s.isComment(l) && !s.isComment(head)
		switch {
		case block:
			s.add(l.start, l.end)
		case named && !collection:
			return // the next entry, badly indented
		case comment, !inConfig && s.quoteAt(start) == "" && strings.Contains(s.text[start:l.end], " "):
			s.addGenerated(start)
		default:
			s.value(start, s.memberRank(rank, named), s.restOfLine)
		}
		s.nestedEnd[rank] = l.end
	}
}

// afterName returns where the value starts on a line, and whether a key comes before it.
func (s *scanner) afterName(l line) (start int, named bool) {
	end := skip(s.text, l.start, func(c byte) bool { return isKeyByte(c) || isQuote(c) || isWide(c) || oneOf(c, "@/") })
	if at(s.text, end) == ':' && at(s.text, end+1) <= ' ' {
		return min(l.end, skip(s.text, end+1, isBlank)), true
	}
	return l.start, false
}

func (s *scanner) isComment(l line) bool {
	return strings.HasSuffix(strings.TrimRight(s.text[:l.start], " \t-"), "#")
}

// flow masks the members of the [list] or {mapping} at start, up to the end of the line.
func (s *scanner) flow(start int, rank rank) {
	if start < s.flowEnd[rank] {
		return
	}
	i, named := start, false
	for depth := 0; at(s.text, i) != '\n' && (depth > 0 || i == start); {
		c, end := s.text[i], i+1
		switch {
		case oneOf(c, "[{"):
			depth++
		case oneOf(c, "]}"):
			depth--
		case c > ' ' && !oneOf(c, ",:"):
			quote := s.quoteAt(i)
			if quote == "" {
				end = skip(s.text, i, func(c byte) bool { return c >= ' ' && !oneOf(c, ",:[]{}") })
			} else {
				end = i + len(quote) + quotedLength(s.text[i+len(quote):], quote)
				end += len(s.quoteAt(end))
			}
			isName := at(s.text, end) == ':'
			// Node prints [Object] and [Getter] for what it does not show.
			if !isName && (quote != "" || s.reading != prose || !isWord(s.text[i:end])) {
				s.member(i, end, s.memberRank(rank, named))
			}
			named = isName
		}
		i = end
	}
	s.flowEnd[rank] = i
}

func (s *scanner) member(start, end int, rank rank) {
	s.value(start, rank, func(start int) int {
		return start + len(strings.TrimRight(s.text[start:max(start, end)], " "))
	})
}

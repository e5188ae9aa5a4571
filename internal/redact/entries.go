package redact

import (
	"strings"
	"unicode/utf8"
)

// entry finds the value of a secret-named key, in any of the notations that config files,
// logs, URLs and command lines use.
func (s *scanner) entry(word span) {
	if word.start < s.valueEnd {
		return
	}
	key := s.text[word.start:word.end]
	after := word.end
	if quote := s.quoteAt(after); quote != "" {
		after += len(quote)
	}
	next := skip(s.text, after, isBlank)
	separator := separatorAt(s.text[next:])
	switch {
	case separator != "":
		s.pair(word, key, separator, next+len(separator))
	case strings.HasPrefix(key, "--"):
		s.flag(readKey(key).rank, after)
	case next > after && s.reading != prose:
		s.pairWithoutColon(word, next)
	}
}

func separatorAt(s string) string {
	if hasAnyPrefix(s, "://", "::", "== ", "===") {
		return ""
	}
	for _, separator := range []string{"=>", "=", ":", "："} {
		if strings.HasPrefix(s, separator) {
			return separator
		}
	}
	return ""
}

func (s *scanner) pair(word span, key, separator string, start int) {
	rank, before := readKey(key).rank, at(s.text, word.start-1)
	inQuery := separator == "=" && oneOf(before, "?&")
	switch {
	case rank == rankInnocent, s.reading == prose && separator == "：" && isWide(at(s.text, start)):
		return
	case inQuery && listed(strings.ToLower(key), " key auth sig signature x-amz-signature "):
		rank = rankSecret
	case separator != "=" && (before == '/' && at(s.text, word.start-2) != '/' || strings.HasPrefix(key, "dsh-")):
		rank = rankSuspect // a file or a package, followed by what is wrong with it
	}
	l, opensLine := s.lineOpenedBy(word.start)
	inConfig := s.reading != prose || l.quoted
	// In a sentence, "set TOKEN= and try again" gives no value.
	if separator != "=" || inConfig || isBlank(at(s.text, start-2)) {
		start = skip(s.text, start, isBlank)
	}
	if opensLine {
		s.nested(l, rank, s.text[min(start, l.end):l.end], inConfig)
	}
	switch {
	case opensLine && (inConfig || separator != "=" && !s.opensSentence(start)):
		s.value(start, rank, s.restOfLine)
	case inQuery:
		s.value(start, rank, func(start int) int { return s.bareEnd(start, "&#") })
	case inConfig || separator == "=" || !s.opensSentence(start) && !s.opensPhrase(start):
		s.value(start, rank, s.restOfWord)
	}
}

// pairWithoutColon covers the slip that makes people look at a config file in the first place.
func (s *scanner) pairWithoutColon(word span, start int) {
	rank := readKey(s.text[word.start:word.end]).rank
	if rank == rankInnocent {
		return
	}
	if l, ok := s.lineOpenedBy(word.start); ok && start < l.end {
		if value := s.text[start:l.end]; !strings.Contains(value, " ") && !isWordy(value) {
			s.value(start, rank, s.restOfLine)
		}
	}
}

// flag finds the argument after --token, on a command line or in a list.
func (s *scanner) flag(rank rank, after int) {
	start := skip(s.text, after, func(c byte) bool { return isBlank(c) || c == ',' })
	if oneOf(at(s.text, start), "\r\n") {
		l, ok := s.nextLine(start)
		if !ok || !l.item && s.quoteAt(l.start) == "" {
			return
		}
		start = l.start
	}
	first := start + len(s.quoteAt(start))
	inSentence := s.reading == prose && first == start && isWord(s.text[start:skip(s.text, start, isAlnum)])
	if start > after && at(s.text, first) != '-' && !inSentence {
		s.value(start, rank, s.restOfWord)
	}
}

// chineseEntry finds the ASCII value after a Chinese key. word is that value's first word.
func (s *scanner) chineseEntry(word span) {
	before := strings.TrimRight(s.text[:word.start], " \"'")
	if !hasAnySuffix(before, ":", "=", "：") {
		return
	}
	_, size := utf8.DecodeLastRuneInString(before)
	key := strings.TrimRight(before[:len(before)-size], " \"'")
	key = key[max(0, len(key)-len("密码")):]
	if word.start >= s.valueEnd && all(key, isWide) && readKey(key).rank == rankSecret && !s.opensPhrase(word.start) {
		s.value(word.start, rankSecret, s.restOfWord)
	}
}

// opensSentence reports whether the text at start tells about a secret: "not set", "must be a string".
func (s *scanner) opensSentence(start int) bool {
	end := skip(s.text, start, func(c byte) bool { return isLetter(c) || isWide(c) })
	word := s.text[start:end]
	return word != "" && oneOf(at(s.text, end), " ,.;:\n") && schemeLength(s.text[start:]) == 0 &&
		(isStatus(word) || len(word) < 4 && at(s.text, end) == ' ')
}

// opensPhrase reports whether the text at start is Chinese, or a word with more to follow.
func (s *scanner) opensPhrase(start int) bool {
	end := skip(s.text, start, func(c byte) bool { return isLetter(c) || c == '-' })
	return isWide(at(s.text, start)) ||
		at(s.text, end) == ' ' && at(s.text, end+1) != '}' && isWordy(s.text[start:end]) && schemeLength(s.text[start:]) == 0
}

// value masks the value at start, as far as its rank warrants. bareEnd says where an unquoted one stops.
func (s *scanner) value(start int, rank rank, bareEnd func(start int) int) {
	if rank == rankInnocent {
		return
	}
	code := strings.HasPrefix(s.text[start:], "!!js ")
	start = skipProperties(s.text, start)
	if oneOf(at(s.text, start), "[{") && !strings.HasPrefix(s.text[start:], "{{") {
		s.flow(start, rank)
		return
	}
	quote := s.quoteAt(start)
	start += len(quote)
	start += schemeLength(s.text[start:])
	if rank < rankSecret {
		s.addGenerated(start)
		return
	}
	var end int
	if quote != "" {
		end = start + quotedLength(s.text[start:], quote)
	} else {
		end = bareEnd(start)
	}
	value := s.text[start:end]
	computed := code && len(value) <= longestHarmless && !strings.ContainsAny(value, `'"`) && strings.ContainsAny(value, ".(")
	if !computed && !isHarmless(value) {
		s.add(start, end)
		s.valueEnd = max(s.valueEnd, end)
	}
}

// skipProperties passes over a YAML tag and anchor.
func skipProperties(s string, start int) int {
	for _, sign := range []string{"&", "!!", "&"} {
		if strings.HasPrefix(s[start:], sign) {
			if end := skip(s, start+len(sign), isKeyByte); isBlank(at(s, end)) {
				start = skip(s, end, isBlank)
			}
		}
	}
	return start
}

// quoteAt returns the quote at i, with the backslashes that it has in JSON within JSON.
func (s *scanner) quoteAt(i int) string {
	end := skip(s.text[:min(len(s.text), i+3)], i, func(c byte) bool { return c == '\\' })
	if isQuote(at(s.text, end)) {
		return s.text[i : end+1]
	}
	return ""
}

// restOfLine ends a value at the line end or at a comment.
func (s *scanner) restOfLine(start int) int {
	value := s.text[start:lineEnd(s.text, start)]
	if strings.HasPrefix(value, "# ") {
		return start
	}
	value, _, _ = strings.Cut(value, " #")
	return start + len(strings.TrimRight(value, ", \t\r"))
}

func (s *scanner) restOfWord(start int) int {
	return s.bareEnd(start, "")
}

// bareEnd ends a value at a space, at one of stops, or at the punctuation of the text around it.
func (s *scanner) bareEnd(start int, stops string) int {
	if at(s.text, start) == '<' {
		if length := strings.IndexAny(s.text[start:min(len(s.text), start+40)], ">\n"); length > 0 && s.text[start+length] == '>' {
			return start + length + 1 // a placeholder, which may hold spaces
		}
	}
	end := start
	for c := at(s.text, end); c > ' ' && !oneOf(c, stops); c = at(s.text, end) {
		if isQuote(c) && !isAlnum(at(s.text, end+1)) || isWide(c) && hasAnyPrefix(s.text[end:], "，", "。", "；", "）", "（", "、") {
			break
		}
		end++
	}
	closers := `,;.)]}\`
	if at(s.text, start) == '$' || at(s.text, start) == '{' {
		closers = `,;.\`
	}
	return start + len(strings.TrimRight(s.text[start:end], closers))
}

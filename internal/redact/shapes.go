package redact

import "strings"

// issuers lists the prefixes by which services mark the keys that they issue.
var issuers = [...]struct {
	prefix string
	least  int    // the shortest rest
	marks  string // what the rest may hold besides letters and digits
}{
	{"sk-", 8, "-_"}, {"sk_live_", 8, ""}, {"sk_test_", 8, ""}, {"rk_live_", 8, ""}, {"whsec_", 16, ""},
	{"ghp_", 16, ""}, {"gho_", 16, ""}, {"ghu_", 16, ""}, {"ghs_", 16, ""}, {"ghr_", 16, ""},
	{"github_pat_", 16, "_"}, {"glpat-", 16, "-_"}, {"npm_", 20, ""}, {"pypi-", 32, "-_"},
	{"xoxa-", 8, "-"}, {"xoxb-", 8, "-"}, {"xoxc-", 8, "-"}, {"xoxe-", 8, "-"}, {"xoxp-", 8, "-"},
	{"xoxr-", 8, "-"}, {"xoxs-", 8, "-"}, {"xapp-", 16, "-"},
	{"AKIA", 16, ""}, {"ASIA", 16, ""}, {"LTAI", 12, ""}, {"AKID", 16, ""}, {"AIza", 20, "-_"}, {"ya29.", 20, "-_"},
	{"hf_", 20, ""}, {"gsk_", 20, ""}, {"xai-", 20, ""}, {"pplx-", 20, ""}, {"tvly-", 16, "-"}, {"nvapi-", 20, "-_"},
	{"eyJ", 20, "-_."}, // a JWT
}

// issuedTokens finds keys by their prefix, which counts only at the start of a name or of a part of one.
func (s *scanner) issuedTokens(word span) {
	const shortest = len("sk-") + 8
	for i := word.start; i+shortest <= word.end; i++ {
		if isAlnum(at(s.text, i-1)) && !followsEscape(s.text, i) {
			continue
		}
		for _, issuer := range issuers {
			if s.text[i] != issuer.prefix[0] || !strings.HasPrefix(s.text[i:], issuer.prefix) {
				continue
			}
			start := i + len(issuer.prefix)
			end := skip(s.text, start, func(c byte) bool { return isAlnum(c) || oneOf(c, issuer.marks) })
			rest := strings.TrimRight(s.text[start:end], ".")
			if len(rest) > longestHarmless || len(rest) >= issuer.least && !isWordy(rest) {
				s.add(i, start+len(rest))
				i = end - 1
				break
			}
		}
	}
}

// authScheme finds the credentials after Bearer and Basic.
func (s *scanner) authScheme(word span) {
	scheme := s.text[word.start:word.end]
	if at(s.text, word.end) != ' ' || scheme != "Basic" && !strings.EqualFold(scheme, "bearer") {
		return
	}
	start := skip(s.text, word.end, isBlank)
	token := strings.TrimRight(s.text[start:start+tokenLength(s.text[start:])], ".")
	if len(token) >= 6 && !isWordy(token) && !isHarmless(token) {
		s.add(start, start+len(token))
	}
}

// privateKey finds the body of a PEM block.
func (s *scanner) privateKey(word span) {
	const dashes = "-----"
	if word.start < s.pemEnd || !strings.HasSuffix(s.text[word.start:word.end], dashes+"BEGIN") {
		return
	}
	labelEnd := skip(s.text, word.end, func(c byte) bool { return isUpper(c) || c == ' ' })
	if !strings.Contains(s.text[word.end:labelEnd], "PRIVATE") || !strings.HasPrefix(s.text[labelEnd:], dashes) {
		return
	}
	start := labelEnd + len(dashes)
	body, _, closed := strings.Cut(s.text[start:], dashes+"END")
	s.pemEnd = start + len(body)
	l := line{span: span{start, start + len(body)}}
	if length := strings.IndexAny(body, "\r\n"); length >= 0 {
		l.end = start + length
	}
	for more := true; more && l.start < s.pemEnd; l, more = s.nextLine(l.end) {
		// A block that was cut short ends where other text resumes.
		if !closed && l.start > start && strings.ContainsAny(s.text[l.start:l.end], " \t") {
			return
		}
		s.add(l.start, min(l.end, s.pemEnd))
		if l.end >= s.pemEnd {
			return
		}
	}
}

// url finds the user and password in a URL and the secret part of a webhook's address.
// Query values are entries like any other.
func (s *scanner) url(scheme span) {
	if !strings.HasPrefix(s.text[scheme.end:], "://") {
		return
	}
	start := scheme.end + len("://")
	ahead := s.text[:min(len(s.text), start+2*longestHarmless)]
	s.userInfo(start, skip(ahead, start, func(c byte) bool { return c > ' ' && !oneOf(c, `"<>`) }))
	if start >= s.urlEnd {
		s.urlEnd = skip(s.text, start, func(c byte) bool { return isKeyByte(c) || oneOf(c, "/:@%+~") })
		s.webhook(start, s.urlEnd)
	}
}

func (s *scanner) userInfo(start, end int) {
	address := s.text[start:end]
	authority := address[:skip(address, 0, func(c byte) bool { return !oneOf(c, "/?#") })]
	sign := strings.LastIndexByte(authority, '@')
	if _, port, ok := strings.Cut(authority, ":"); sign < 0 && ok && !all(port, isDigit) && address[0] != '[' {
		sign = strings.IndexByte(address, '@') // that is no port, but a password that holds / ? or #
	}
	if sign < 0 {
		return
	}
	user, password, _ := strings.Cut(address[:sign], ":")
	if password != "" && (len(password) < 4 || !isReference(password)) || looksGenerated(user) {
		s.add(start, start+sign)
		s.add(start+sign-len(password), start+sign) // by itself too, to be learned
	}
}

func (s *scanner) webhook(start, end int) {
	for _, marker := range []string{
		"hooks.slack.com/", "api.telegram.org/bot", "sctapi.ftqq.com/", "api.day.app/", "webhook.office.com/",
		"/webhooks/", "/webhook/", "/hooks/", "/hook/",
	} {
		if _, rest, ok := strings.Cut(s.text[start:end], marker); ok && !isWordy(rest) && len(rest) >= 12 {
			s.add(end-len(rest), end)
			return
		}
	}
}

// opaqueValues finds random-looking text under any key, apart from checksums and git commits.
func (s *scanner) opaqueValues() {
	for start := 0; start < len(s.text); {
		token := s.text[start : start+tokenLength(s.text[start:])]
		switch {
		case hasAnyPrefix(token, "sha1-", "sha256-", "sha384-", "sha512-"):
		case at(s.text, start-1) == '#' && isAlnum(at(s.text, start-2)):
		case isOpaque(token):
			s.add(start, start+len(token))
		default:
			offset := start
			for part := range strings.SplitSeq(token, "/") {
				if isOpaque(part) {
					s.add(offset, offset+len(part))
				}
				offset += len(part) + 1
			}
		}
		start += max(1, len(token))
	}
}

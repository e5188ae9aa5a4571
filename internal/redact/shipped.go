package redact

import "strings"

// Sighting is a secret, and the byte at which it starts.
type Sighting struct {
	Offset int
	Value  string
}

// InAssignments finds the secrets in a file of name=value or name: value lines, such as .env and .npmrc.
func InAssignments(text string) (found []Sighting) {
	offset := 0
	for line := range strings.Lines(text) {
		key, value, assigns := strings.Cut(line, "=")
		if !assigns {
			key, value, _ = strings.Cut(line, ":")
		}
		key = strings.TrimSpace(key[strings.LastIndexAny(strings.TrimRight(key, " \t"), ": ")+1:])
		value, _, _ = strings.Cut(value, " #")
		if value = strings.Trim(value, " \t\r\n'\""); value != "" && IsSecret(key, value) {
			found = append(found, Sighting{offset + strings.LastIndex(line, value), value})
		}
		offset += len(line)
	}
	return found
}

// InSource finds the secrets in a program's text. It fails a build, so where masking gives way to doubt this does not:
// a value must be random, stand by itself, and have an issuer's prefix or a secret's name.
func InSource(text string) (found []Sighting) {
	const shortestKey = 20
	for _, place := range findSecrets(text, prose) {
		value := strings.TrimSpace(text[place.start:place.end])
		place.start, value = place.start+schemeLength(value), value[schemeLength(value):]
		before, after := at(text, place.start-1), at(text, place.end)
		alone := (before <= ' ' || oneOf(before, "\"'`=:")) && (after <= ' ' || oneOf(after, "\"'`\\&@"))
		whole := tokenLength(value) == len(value) && alone && len(value) >= shortestKey && !strings.Contains(strings.ToLower(value), "example")
		switch {
		case opensKeyBlock(text[max(0, place.start-len(" PRIVATE KEY-----\r\n")):place.start]):
			if body := strings.TrimPrefix(value, `\n`); !isOpaque(body[:tokenLength(body)]) {
				continue
			}
		case !whole || !looksGenerated(value):
			continue
		case strings.HasPrefix(value, "eyJ") && strings.Count(value, ".") != 2:
			continue // any JSON in base64 starts so
		case !isIssued(value) && (jumps(value) < len(value)/3 || after != '@' && !endsInSecretName(text[:place.start])):
			continue
		}
		found = append(found, Sighting{place.start, value})
	}
	return found
}

func opensKeyBlock(before string) bool {
	return strings.HasSuffix(strings.TrimSpace(before), "PRIVATE KEY-----")
}

// endsInSecretName leaves out names such as key and signature, which programs give to checksums too.
func endsInSecretName(before string) bool {
	before = strings.TrimRight(before, " \t\"'`:=")
	name := before[strings.LastIndexFunc(before, func(r rune) bool { return r > '~' || !isKeyByte(byte(r)) })+1:]
	return strings.EqualFold(name, "bearer") || readKey(name).rank == rankSecret
}

func isIssued(value string) bool {
	s := scanner{text: value}
	s.issuedTokens(span{0, len(value)})
	return len(s.spans) > 0 && s.spans[0].start == 0
}

package lab

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

func pick[Item any](random *rand.Rand, items ...Item) Item { return items[random.IntN(len(items))] }

// jsonOf spells a value as JSON.stringify does, but for the order of a map's keys.
func jsonOf(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only plain data comes here
	return strings.TrimSuffix(text.String(), "\n")
}

// author makes up text that compresses about as well as a real conversation.
type author struct {
	*rand.Rand
	chinese bool
}

func (a author) chance(probability float64) bool { return a.Float64() < probability }

// around is mostly near typical, and now and then many times more.
func (a author) around(typical int) int {
	return 1 + int(float64(typical)*math.Exp(min(a.NormFloat64(), 3)))
}

func (a author) id() string { return fmt.Sprintf("%016x-%016x", a.Uint64(), a.Uint64()) }

// word draws from about a thousand, a few of them far more often than the rest.
func (a author) word() string {
	const consonants, vowels = "tnsrldcmpbgfhwvk", "eaio"
	var word []byte
	for rank := int(math.Pow(1000, a.Float64())); rank > 0; rank /= 24 {
		word = append(word, consonants[rank%16], vowels[rank%3+rank/16%2])
	}
	return string(word)
}

// tokens is prose as a model streams it.
func (a author) tokens(count int) []string {
	tokens := make([]string, count)
	for i := range tokens {
		switch {
		case a.chance(0.1):
			tokens[i] = pick(a.Rand, ",", ".", ".\n\n", "。", " `", `"`, " 🙂")
		case a.chinese:
			rank := rune(math.Pow(400, a.Float64()))
			tokens[i] = string([]rune{0x4e00 + 37*rank, 0x5200 + 11*rank})
		default:
			tokens[i] = " " + a.word()
		}
	}
	return tokens
}

func (a author) prose(tokens int) string { return strings.Join(a.tokens(tokens), "") }

func (a author) code(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		shape := pick(a.Rand, "%s, err := %s.Open(%q)", "if %s != nil && %s[%q] {", "return %s(%s, %q)", "}%.0s%.0s%.0s",
			"// %s %s %s", "\x1b[31mFAIL\x1b[0m %s\\%s\\%s.go")
		lines[i] = strings.Repeat("\t", a.IntN(3)) + fmt.Sprintf(shape, a.word(), a.word(), a.word())
	}
	return lines
}

func textBlocks(text string) string { return fmt.Sprintf(`[{"type":"text","text":%s}]`, jsonOf(text)) }

package lab

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Damage does that many random things to the rows and frames of a copy of the log, and says what they were.
// Some do no harm. With plain, the result is a log of `compression: none`.
func (l SessionLog) Damage(random *rand.Rand, count int, plain bool) (data []byte, what []string) {
	l.Frames = slices.Clone(l.Frames)
	onBytes := 0
	for range count {
		if random.IntN(5) < 2 {
			onBytes++
		} else {
			what = append(what, l.damageRows(random))
		}
	}
	var frames [][]byte
	if plain {
		for _, rows := range l.Frames {
			frames = append(frames, jsonLines(rows))
		}
	} else {
		frames = l.packedFrames()
	}
	for range onBytes {
		var done string
		frames, done = damageFrames(random, frames)
		what = append(what, done)
	}
	return slices.Concat(frames...), what
}

// spot favours the two ends, where other rules apply.
func spot(random *rand.Rand, length int) int {
	if random.IntN(4) == 0 {
		return pick(random, 0, min(1, length-1), max(0, length-2), length-1, length-1)
	}
	return random.IntN(length)
}

// shuffleAt drops, repeats or moves one item, but never leaves a list empty.
func shuffleAt[Item any](random *rand.Rand, items []Item, at int) ([]Item, string) {
	item, rest := items[at], slices.Delete(slices.Clone(items), at, at+1)
	switch choice := random.IntN(3); {
	case choice == 0 && len(rest) > 0:
		return rest, "dropped"
	case choice == 1:
		return slices.Insert(rest, min(at+1+random.IntN(3), len(rest)), item), "moved"
	}
	return slices.Insert(slices.Clone(items), min(at+random.IntN(3), len(items)), item), "repeated"
}

func flipBit(random *rand.Rand, data []byte) []byte {
	if data = slices.Clone(data); len(data) > 0 {
		data[pick(random, random.IntN(len(data)), random.IntN(len(data)), random.IntN(min(12, len(data))))] ^= 1 << random.IntN(8)
	}
	return data
}

func damageFrames(random *rand.Rand, frames [][]byte) ([][]byte, string) {
	at := spot(random, len(frames))
	part := frames[at][:random.IntN(len(frames[at])+1)]
	what := pick(random, "flipped", "flipped", "flipped", "cut", "cut", "cut, with all after it", "zeroed", "stray bytes", "shuffled", "shuffled")
	switch what {
	case "flipped":
		frames[at] = flipBit(random, frames[at])
	case "cut":
		frames[at] = part
	case "cut, with all after it":
		frames = append(frames[:at], part)
	case "zeroed":
		frames[at] = slices.Concat(part, make([]byte, len(frames[at])-len(part)))
	case "stray bytes":
		frames[at] = slices.Concat(frames[at], []byte(jsonOf(random.Uint32()))[:1], part[:min(len(part), random.IntN(8))])
	default:
		frames, what = shuffleAt(random, frames, at)
	}
	return frames, fmt.Sprintf("frame %d: %s", at, what)
}

func (l *SessionLog) damageRows(random *rand.Rand) string {
	frame := spot(random, len(l.Frames))
	// Frames of streamed chunks are the most common and the least varied.
	if other := random.IntN(len(l.Frames)); frame > 0 && len(l.Frames[other]) > len(l.Frames[frame]) {
		frame = other
	}
	rows := slices.Clone(l.Frames[frame])
	at := random.IntN(len(rows))
	var what string
	switch random.IntN(12) {
	case 0:
		rows[at], what = string(flipBit(random, []byte(rows[at]))), "flipped"
	case 1:
		rows[at], what = rows[at][:random.IntN(len(rows[at])+1)], "cut"
	case 2:
		rows, what = shuffleAt(random, rows, at)
	case 3:
		rows[at], what = respell(random, rows[at]), "respelled"
	default:
		rows[at], what = editRow(random, rows[at])
	}
	l.Frames[frame] = rows
	return fmt.Sprintf("frame %d row %d: %s", frame, at, what)
}

// respell changes how a row is written, and mostly not what it says.
func respell(random *rand.Rand, row string) string {
	change := pick(random, [2]string{`"type"`, `"\u0074ype"`}, [2]string{`{"`, "{\t\"seq\":-1,\""}, [2]string{`,"time"`, `.0e0,"time"`},
		[2]string{`"turn":`, `"turn":null,"turn": `}, [2]string{`call_`, `\u0063all_`}, [2]string{`"id"`, `"i\u0064"`},
		[2]string{`/`, `\/`}, [2]string{`"text":"`, "\"text\":\"\\ud800\xff"}, [2]string{`:0,`, `:-0,`})
	return strings.Replace(row, change[0], change[1], pick(random, 1, -1)) + pick(random, "", "\r", " ")
}

// editRow keeps the row valid JSON, and changes one value in it.
func editRow(random *rand.Rand, row string) (string, string) {
	var value any
	if json.Unmarshal([]byte(row), &value) != nil {
		return row, "left alone"
	}
	value, what := editValue(random, value, 0)
	return jsonOf(value), "edited " + what
}

func editValue(random *rand.Rand, value any, depth int) (any, string) {
	descend := random.IntN(8) > 0 || depth == 0 && random.IntN(4) > 0
	var what string
	switch v := value.(type) {
	case map[string]any:
		if !descend || len(v) == 0 {
			break
		}
		key := pick(random, slices.Sorted(maps.Keys(v))...)
		for _, inner := range []string{"data", "message"} {
			if v[inner] != nil && random.IntN(2) == 0 {
				key = inner
			}
		}
		switch random.IntN(12) {
		case 0:
			delete(v, key)
			what = " removed"
		case 1:
			key = pick(random, "extra", "ignorable", "surfaceOp", "sourceEventSeqs", "trigger", "name", "seedLength", "sandboxMode", "removedCount")
			v[key], what = oddValue(random)
		default:
			v[key], what = editValue(random, v[key], depth+1)
		}
		return v, "." + key + what
	case []any:
		if !descend || len(v) == 0 {
			break
		}
		at := random.IntN(len(v))
		if random.IntN(3) == 0 {
			v, what = shuffleAt(random, v, at)
		} else {
			v[at], what = editValue(random, v[at], depth+1)
		}
		return v, fmt.Sprintf("[%d]%s", at, what)
	case float64:
		if random.IntN(2) == 0 {
			return v + pick(random, -1, 1, -20, 0.5), " nudged"
		}
	}
	return oddValue(random)
}

func oddValue(random *rand.Rand) (any, string) {
	text := pick(random, `null`, `null`, `true`, `false`, `0`, `1`, `-1`, `9007199254740992`, `""`, `"x"`, `[]`, `[0]`, `[null]`, `{}`,
		`"append"`, `"user"`, `"text"`, `"tool-call"`, `"tool-result"`, `"next-step"`, `"error"`, `"fallback"`, `"block-end"`,
		`"turn/end"`, `"turn/start"`, `"step/end"`, `"user/message"`, `"steering/message"`, `"assistant/chunk"`, `"plugin/own"`)
	var value any
	_ = json.Unmarshal([]byte(text), &value) // all of them are valid
	return value, " = " + text
}

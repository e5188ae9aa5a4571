package lab

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"dsh-doctor/internal/session"
)

// SessionLog is a healthy log, before it is compressed.
type SessionLog struct {
	Header session.Header
	Frames [][]string // the rows of each append, without newlines; the first is the header alone
}

// NewSessionLog makes up a conversation of at least one turn and about size bytes. A seed always gives the same one.
func NewSessionLog(seed uint64, size int, cwd string) SessionLog {
	return newConversation(seed, cwd).write(size)
}

// Text is the log as `compression: none` stores it.
func (l SessionLog) Text() []byte { return jsonLines(slices.Concat(l.Frames...)) }

// Bytes is the log as the Harness stores it by default.
func (l SessionLog) Bytes() []byte { return slices.Concat(l.packedFrames()...) }

func (l SessionLog) packedFrames() [][]byte {
	frames := make([][]byte, len(l.Frames))
	for i, rows := range l.Frames {
		frames[i] = ZstdFrame(jsonLines(rows))
	}
	return frames
}

func jsonLines(rows []string) (text []byte) {
	for _, row := range rows {
		text = append(append(text, row...), '\n')
	}
	return text
}

var frameEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(2<<20), zstd.WithZeroFrames(true)) // only bad options fail
	return encoder
})

// ZstdFrame compresses text under the frame header that Node writes: a checksum, a 2 MiB window and no size.
func ZstdFrame(text []byte) []byte {
	frame := frameEncoder().EncodeAll(text, nil)
	var header zstd.Header
	blocks, _ := header.DecodeAndStrip(frame)
	var descriptor byte
	if header.HasCheckSum {
		descriptor = 0x04
	}
	return slices.Concat(frame[:4], []byte{descriptor, 0x58}, blocks)
}

// SessionRoot is where this home's Harness keeps its logs.
func (h *Home) SessionRoot() session.Root { return session.Root{Dir: h.Path("sessions")} }

// PutSession writes data where the Harness looks for the session with that header, and returns the path.
func (h *Home) PutSession(root session.Root, header session.Header, data []byte) string {
	h.t.Helper()
	path := session.PathFor(root, header.ID, header.Cwd)
	h.must(writeFile(path, string(data)))
	return path
}

// MakeSessions writes healthy logs of very unequal sizes, with about that many megabytes before compression.
func (h *Home) MakeSessions(seed uint64, count int, megabytes float64) (paths []string) {
	h.t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	shares, remaining := make([]float64, count), 0.0
	for i := range shares {
		shares[i] = math.Exp(1.5 * random.NormFloat64())
		remaining += shares[i]
	}
	budget := megabytes * 1e6
	for _, share := range shares {
		project := fmt.Sprintf("%s/%s %d", h.Project, pick(random, "service", "项目"), random.IntN(1+count/60))
		log := NewSessionLog(random.Uint64(), max(int(budget*share/remaining), 0), project)
		for _, rows := range log.Frames {
			budget -= float64(len(strings.Join(rows, "\n")))
		}
		remaining -= share
		paths = append(paths, h.PutSession(h.SessionRoot(), log.Header, log.Bytes()))
	}
	return paths
}

// SessionOracle is the script that takes SessionQuestions and gives SessionAnswers.
const SessionOracle = "sessions.mjs"

// SessionQuestion names a log. Its suffix sets the compression.
type SessionQuestion struct {
	Path       string `json:"path"`
	LoadOnly   bool   `json:"loadOnly"`
	WithOthers bool   `json:"withOthers"` // the Harness sees the rest of the root too
}

// SessionAnswer is what the Harness makes of a log.
type SessionAnswer struct {
	Stage           string // empty, or the first to fail: list, hidden, load, resume, compact or model
	Error           string
	Events, Prompts int64
	Healed          bool // it had to drop a torn tail or close a turn
}

// LoadSessions asks the Harness's own code whether each log, taken alone, lists, loads and resumes.
func (h *Home) LoadSessions(in Install, paths ...string) []SessionAnswer {
	h.t.Helper()
	questions := make([]SessionQuestion, len(paths))
	for i, path := range paths {
		questions[i].Path = path
	}
	return Ask[SessionAnswer](h, in, SessionOracle, questions)
}

package redact

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func randomSecret(r *rand.Rand) string {
	const hex, base36 = "0123456789abcdef", "0123456789abcdefghijklmnopqrstuvwxyz"
	alphabet := pick(r, []string{hex, base36, base36 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"})
	secret := make([]byte, 24+r.IntN(40))
	for i := range secret {
		secret[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(secret)
}

func TestPlantedSecretsNeverSurvive(t *testing.T) {
	keys := []string{"apiKey", "DEEPSEEK_API_KEY", "x-api-key", "password", "client_secret", "refreshToken", "_authToken"}
	places := []string{
		"NAME: %s", "  - NAME: '%s'", `{"NAME":"%s"}`, `{\"NAME\": \"%s\"}`, "NAME=%s", `export NAME="%s"`, "# NAME: %s",
		"failed with { NAME: '%s', n: 1 }", "failed with NAME: %s here", "NAME: \"%s", "NAME: |\n  %s", "NAME:\n  - %s", "NAME: [a, %s]",
		"run --NAME %s", `["--NAME", "%s"]`, "http://h/?a=1&NAME=%s&b=2", "https://bob:%s@h/", "Bearer %s", "sk-%s", "(ghp_%s)",
		"Cookie: a=1; dsh-auth-x=%s", "https://discord.com/api/webhooks/1/%s", "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----",
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		secret := randomSecret(r)
		planted := fmt.Sprintf(strings.ReplaceAll(pick(r, places), "NAME", pick(r, keys)), secret)
		text := strings.Join([]string{pick(r, innocentTexts), planted, pick(r, innocentTexts)}, "\n")
		text = strings.ReplaceAll(text, "\n", pick(r, []string{"\n", "\r\n"}))
		encoded, _ := json.Marshal(text)
		taught := New()
		taught.LearnFrom([]byte(text))
		outputs := map[string]string{
			"String":    pathFilter().String(text),
			"JSON":      string(New().JSON(encoded)),
			"Lines":     strings.Join(Lines(text), "\n"),
			"LearnFrom": taught.String("it said " + secret),
		}
		for name, output := range outputs {
			if strings.Contains(output, secret[:12]) || strings.Contains(output, secret[len(secret)-12:]) {
				t.Fatalf("%s leaked %s from %q:\n%s", name, secret, text, output)
			}
		}
	}
}

func checkInvariants(t *testing.T, text string) {
	t.Helper()
	f := pathFilter()
	f.Learn("q7Rt2Lm9Xc4Vb8Nz1Kp5")
	once := f.String(text)
	if twice := f.String(once); twice != once {
		t.Fatalf("not idempotent on %q:\n%q\n%q", text, once, twice)
	}
	if !utf8.ValidString(once) || strings.ContainsAny(once, "\x1b\r\x00\u202E") {
		t.Fatalf("unsafe output for %q: %q", text, once)
	}
	if got, want := len(Lines(text)), strings.Count(text, "\n")+1; got != want {
		t.Fatalf("Lines(%q) has %d lines, not %d", text, got, want)
	}
	encoded, _ := json.Marshal([]string{text})
	if filtered := f.JSON(encoded); !json.Valid(filtered) {
		t.Fatalf("JSON(%s) is invalid: %s", encoded, filtered)
	}
	f.LearnFrom([]byte(text))
	IsSecret(text, text)
}

func samples() []string {
	texts := slices.Concat(secretShapes, innocentTexts, configFiles, slices.Sorted(maps.Keys(paths)))
	for i := range texts {
		texts[i], _ = marked(texts[i])
	}
	return texts
}

func TestSplicedTextKeepsInvariants(t *testing.T) {
	r, texts := rand.New(rand.NewPCG(3, 4)), samples()
	for range 10000 {
		var spliced strings.Builder
		for range 1 + r.IntN(6) {
			text := pick(r, texts)
			start := r.IntN(len(text) + 1)
			spliced.WriteString(text[start : start+r.IntN(len(text)-start+1)])
		}
		checkInvariants(t, spliced.String())
	}
}

func FuzzInvariants(f *testing.F) {
	for _, text := range samples() {
		f.Add(text)
	}
	f.Fuzz(checkInvariants)
}

func BenchmarkInnocentString(b *testing.B) {
	f := pathFilter()
	f.Learn("q7Rt2Lm9Xc4Vb8Nz1Kp5")
	for b.Loop() {
		f.String(`Profile "web" cannot start: the bundle dsh-token-meter is not installed`)
	}
}

// BenchmarkRepeats shows a scan that is not linear: its throughput falls as the input grows.
func BenchmarkRepeats(b *testing.B) {
	f := pathFilter()
	for _, unit := range []string{"a_key=", "token: [", "token:\n ", "sk-", "a://", "1 ", "/a b", "\x1b]", "-----BEGIN PRIVATE KEY-----\n"} {
		for _, size := range []int{1 << 14, 1 << 18} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					f.String(text)
					Lines(text)
				}
			})
		}
	}
}

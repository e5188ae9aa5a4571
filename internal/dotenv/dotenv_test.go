package dotenv

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

func TestSpans(t *testing.T) {
	src := "# note\r\n  export A = 1 # why\r\njunk\r\n\r\nB=\"x\r\ny\"\r\nA=\r\n"
	var got []string
	for _, e := range Parse([]byte(src)) {
		got = append(got, e.Name, e.Value, src[e.Start:e.End])
	}
	want := []string{"A", "1", "export A = 1 # why", "B", "x\ny", "B=\"x\r\ny\"", "A", "", "A="}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func randomFiles(count int) [][]byte {
	pieces := []string{
		"A", "DSH_HOME", "名", "B=", "C=1", "=", "=", "export ", "export", "#", `"`, `"`, "'", "`", `\n`, `\`, "$A",
		"\n", "\n", "\n", "\r\n", "\r", " ", " ", "\t", "\v", "\u00A0", "\uFEFF", "\x00", "\xFF\xFE",
	}
	random := rand.New(rand.NewPCG(1, 2))
	files := make([][]byte, count)
	for i := range files {
		files[i] = []byte{}
		for range random.IntN(24) {
			files[i] = append(files[i], pieces[random.IntN(len(pieces))]...)
		}
	}
	return files
}

func TestAgreesWithNode(t *testing.T) {
	files := append(randomFiles(20000), []byte("\xFF\xFEA\x00=\x001\x00\r\x00\n\x00B\x00=\x002\x00"))
	input, _ := json.Marshal(files)
	oracle := exec.Command(lab.Harness(t).Node, "../../testdata/oracles/dotenv.mjs")
	oracle.Stdin = bytes.NewReader(input)
	output, err := oracle.Output()
	if err != nil {
		t.Fatal(err)
	}
	var want []map[string]string
	if err := json.Unmarshal(output, &want); err != nil {
		t.Fatal(err)
	}
	for i, file := range files {
		got := map[string]string{}
		for _, e := range Parse(file) {
			// Going through runes shows invalid bytes as Node does.
			got[string([]rune(e.Name))] = string([]rune(e.Value))
			if !strings.Contains(string(file[e.Start:e.End]), "=") {
				t.Fatalf("%q: the span %d-%d holds no assignment", file, e.Start, e.End)
			}
		}
		if !maps.Equal(got, want[i]) {
			t.Fatalf("%q: got %q, Node has %q", file, got, want[i])
		}
	}
}

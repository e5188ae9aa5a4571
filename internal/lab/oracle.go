package lab

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"runtime"
)

// Ask puts questions to a script in testdata/oracles, all in one Node process, and returns an answer for each.
// The script gets the installation's node_modules as its argument; stdin and stdout are JSON arrays.
func Ask[Answer, Question any](h *Home, in Install, script string, questions []Question) []Answer {
	h.t.Helper()
	input, err := json.Marshal(questions)
	h.must(err)
	_, source, _, _ := runtime.Caller(0)
	var stderr bytes.Buffer
	cmd := h.Command(in.Node, filepath.Join(source, "../../../testdata/oracles", script), in.Modules)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		h.t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	var answers []Answer
	if err := json.Unmarshal(output, &answers); err != nil || len(answers) != len(questions) {
		h.t.Fatalf("%s: %d answers to %d questions: %v", script, len(answers), len(questions), err)
	}
	return answers
}

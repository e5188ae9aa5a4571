package lab

import (
	"bytes"
	"encoding/json"
	"os/exec"
)

// Oracle prepares a script in testdata/oracles to answer all questions in one Node process.
// The script gets the installation's node_modules as its argument; stdin and stdout are JSON arrays.
func Oracle[Question any](h *Home, in Install, script string, questions []Question) *exec.Cmd {
	h.t.Helper()
	input, err := json.Marshal(questions)
	h.must(err)
	cmd := h.Command(in.Node, testdata("oracles/"+script), in.Modules)
	cmd.Stdin = bytes.NewReader(input)
	return cmd
}

// Ask runs an Oracle, and returns an answer for each question.
func Ask[Answer, Question any](h *Home, in Install, script string, questions []Question) []Answer {
	h.t.Helper()
	var stderr bytes.Buffer
	cmd := Oracle(h, in, script, questions)
	cmd.Stderr = &stderr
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

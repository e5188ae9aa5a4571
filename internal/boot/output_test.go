package boot

import (
	"slices"
	"strings"
	"testing"
)

const chain = "Error: dsh: plugin tree failed to load: failed to apply loader entry include (cordis:include): "

func TestReadCrash(t *testing.T) {
	for name, c := range map[string]struct {
		output, headline string
		rows             []rowFailure
	}{
		"the last link of a chain, after a plugin's alarming log": {
			output: "Error: failed to apply loader entry fake (liar): boo\r\n\x1b[31m" + chain +
				"failed to apply loader entry g (cordis:group): failed to import loader entry a (@x/a): no (really): no\x1b[0m\r\n    at f (x.js:1:1)\r\n",
			headline: "failed to import loader entry a", rows: []rowFailure{{"a", "@x/a", true, "no (really): no"}},
		},
		"several rows, each once": {
			output: chain + "loader entries failed to apply\n  [errors]: [\n    Error: failed to apply loader entry a (a): invalid config:\n      - $.n expected number (at n)\n        at f\n" +
				"    Error: failed to apply loader entry b (b): bang\n      [cause]: Error: failed to apply loader entry b (b): bang\n",
			headline: "loader entries failed", rows: []rowFailure{{"a", "a", false, "invalid config:\n- $.n expected number (at n)"}, {"b", "b", false, "bang"}},
		},
		"Node's own dump": {output: "hello\nnode:events:1\n  throw er;\n  ^\n\nError: spawn x ENOENT\n    at y\n\nNode.js v24.1.0\n", headline: "Error: spawn x ENOENT"},
		"a parse error that quotes the file": {
			output: "Error: dsh: failed to parse overlay p: bad indentation (2:1)\n 1 | password: hunter two\n-----^\n", headline: "bad indentation (2:1)",
		},
		"noise and no crash": {output: "Error: cache is cold\n    at warm\n"},
	} {
		got := readCrash(c.output)
		if !strings.Contains(got.headline, c.headline) || (got.headline == "") != (c.headline == "") || strings.Contains(got.headline, "hunter") || !slices.Equal(got.rows, c.rows) {
			t.Errorf("%s: %q %+v", name, got.headline, got.rows)
		}
	}
}

func FuzzReadCrash(f *testing.F) {
	f.Add(chain + "failed to apply loader entry a (b): c\n")
	f.Add("^\n\nNode.js v1")
	f.Add("dsh: 2 entries did not activate\na (b): failed to import: Error: c\n  d (required)\n    Package: e\n    TypeError: f\n    g\n")
	f.Add("dsh: skipping profile bundle \"a\": Error: b\ndsh web: http://127.0.0.1:1/?token=c\n")
	f.Fuzz(func(t *testing.T, output string) {
		for _, row := range readCrash(output).rows {
			if strings.Count(row.detail, "\n") > 12 || len(row.detail) > 12*510 {
				t.Errorf("row %q has %d bytes of evidence", row.id, len(row.detail))
			}
		}
		for _, left := range readLeftOut(output) {
			if (left.bundle == "") == (left.row == "") {
				t.Errorf("%+v is not one bundle or one row", left)
			}
		}
		if lines := strings.Count(readCrash(output).headline+lastWords(output), "\n"); lines > 14 {
			t.Errorf("%d lines of evidence", lines)
		}
	})
}

func TestParseArguments(t *testing.T) {
	got := ParseArguments([]string{"web", "--patch=a.yml", "--patch", "b.yml", "--no-open", "--patch", "c.yml", "--port=8080"})
	if got.Profile != "web" || len(got.Overlays) != 2 || got.Port != 8080 || len(got.App) != 4 {
		t.Errorf("%+v", got)
	}
}

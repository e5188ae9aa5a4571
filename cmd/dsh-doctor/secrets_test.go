//go:build unix

package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

// plantation hands out secrets that share no piece, so that knowing one hides no other.
type plantation struct {
	*world
	random  *rand.Rand
	planted map[string]string // where each is, by value
}

// plant replaces each § in a text with a new secret.
func (p *plantation) plant(where, text string) string {
	return regexp.MustCompile("§").ReplaceAllStringFunc(text, func(string) string {
		var value strings.Builder
		for range 7 {
			fmt.Fprintf(&value, "%c%c%d", 'a'+p.random.IntN(26), 'A'+p.random.IntN(26), p.random.IntN(10))
		}
		p.planted[value.String()] = where
		return value.String()
	})
}

func (p *plantation) file(rel, text string) { p.Write(rel, p.plant(rel, text)) }

func (p *plantation) search(what, said string) {
	p.t.Helper()
	for value, where := range p.planted {
		if at := max(strings.Index(said, value[:12]), strings.Index(said, value[len(value)-12:])); at >= 0 {
			p.t.Errorf("%s shows the secret of %q: %q", what, where, said[max(at-60, 0):min(at+40, len(said))])
		}
	}
}

// run searches what a command prints, and requires a text that shows it got as far as the secrets.
func (p *plantation) run(command, want string) {
	p.t.Helper()
	stdout, stderr, _ := p.text(strings.Fields(command)...)
	if p.search(command, stdout+stderr); !strings.Contains(stdout+stderr, want) {
		p.t.Errorf("%s did not print %q:\n%s%s", command, want, stdout, stderr)
	}
}

func (p *plantation) readEverything(want string) {
	p.t.Helper()
	for _, format := range []string{"", " --json", " --lang zh", " --include-paths"} {
		for _, command := range []string{"scan", "report --port 0", "scan " + p.Dir} {
			p.run(command+format, want)
		}
		for _, command := range []string{"status", "sessions", "explain diary", "checkpoint list", "checkpoint diff"} {
			p.run(command+format, "")
		}
	}
	p.run("scan --format sarif", want)
	p.run("scan --format github", want)
	p.search("the page's status", p.bridge(`{"call":"status"}`).text)
	for _, format := range []string{"--json", "--lang=en"} {
		watching := p.watch(format)
		for line := ""; !strings.Contains(line, want); {
			line = watching.line()
			p.search("watch", line)
		}
	}
}

// shapes are secrets that no file holds, so that only their form gives them away.
var shapes = []string{
	"sk-§ ghp_§ npm_§ AKIA§ xoxb-§ eyJ§.§.§",
	"Authorization: Bearer § and Basic § and --token § and 密码：§",
	`{"apiKey":"§","nested":"{\"client_secret\":\"§\"}"} password=§ x-api-key: §`,
	"postgres://admin:§@db.invalid/app https://api.invalid/?access_token=§&key=§ https://hooks.slack.com/services/§",
	"api_key:\x1b[31m §\x1b[0m { token: '§' } Cookie: session=§",
	"-----BEGIN PRIVATE KEY-----\n§\n§\n-----END PRIVATE KEY-----",
}

func TestNoOutputHoldsAPlantedSecret(t *testing.T) {
	t.Parallel()
	// The plugin says what the test tells it to, as one does that prints its config and environment.
	talker := lab.Plugin{
		Name: "dsh-talker", Top: "import { readFileSync } from 'node:fs'",
		Apply: "const words = readFileSync('words', 'utf8'); if (words) { console.log(words); throw new Error(words) }",
	}
	p := &plantation{newWorld(t, talker), rand.New(rand.NewPCG(1, 2)), map[string]string{}} //nolint:gosec // seeded on purpose
	say := func(words string) { p.Write("../project/words", words) }
	say("")
	saved := p.doctor(0, "checkpoint").ID

	p.file(keysFile, "DEEPSEEK_API_KEY: § # was sk-§\r\nOTHER: \"§\"\r\nFOLDED: >-\r\n  §\r\n")
	p.file(".env", "\ufeffMY_TOKEN=§\nexport DB_PASSWORD='§'\n# OLD_API_KEY=§\n")
	p.file("../project/.env", "DATABASE_URL=postgres://app:§@db.invalid/app\nINNOCENT=§\n")
	p.file(settingsFile, userSettings+"mail:\n  password: §\n  headers: {Authorization: Bearer §}\n")
	p.file(patchFile, userPatch+"- id: talker\n  config:\n    apiKey: §\n    env:\n      - name: TOKEN\n        value: §\n    args: [--token, §]\n")
	p.file(homePatch, "- id: nobody\n  config: {secret: §}\n")
	p.Setenv("SERVICE_TOKEN", p.plant("the environment", "§"))
	words := "it said " + strings.Join(slices.Sorted(maps.Keys(p.planted)), " ")
	for _, shape := range shapes {
		words += "\n" + p.plant(shape, shape)
	}
	say(words)

	p.run("boot", "it said")
	p.run("try --lang zh "+p.Pack(lab.Plugin{Name: "dsh-guest"}), "")
	p.search("the page's plan", p.bridge(`{"call":"plan"}`).text)
	p.search("the page's diff", p.bridge(`{"call":"diff","checkpoint":"`+saved+`"}`).text)
	t.Cleanup(func() { p.daemon("stop") })
	for _, command := range []string{"start -- --no-open --port 0", "status", "status --json"} {
		said, _ := p.command(strings.Fields(command)...).CombinedOutput()
		if p.search(command, string(said)); !strings.Contains(string(said), "dsh-talker") {
			t.Errorf("%s did not name the plugin:\n%s", command, said)
		}
	}
	p.run("stop", "")
	p.holds("doctor/run/dsh.log", "it said")
	for _, rel := range []string{"doctor/run/dsh.log", "doctor/run/supervisor.json", "doctor/history.json"} {
		p.search(rel, p.Read(rel))
	}
	p.readEverything("SECRET_IN_PATCH")

	// Now each file is broken on the line of a secret, or right below it.
	p.replace(manifestFile, `"dependencies": {`, p.plant(manifestFile, `"dependencies": {"private": "git+https://me:§@git.invalid/x.git", "b": "https://§@git.invalid/b.tgz",`))
	p.file("profiles/web/pnpm-lock.yaml", "tarball: https://me:§@npm.invalid/a.tgz\n\t[")
	p.file("profiles/web/pnpm-workspace.yaml", "_authToken: §\n\t[")
	p.file("profiles/web/node_modules/@home/dsh-weather/lib/client.js", "const key = '§'\nconst apiKey = '§' oops")
	p.file(workspaces, `{"title": "§" oops`)
	p.file("logs/dsh.log", "dsh: fatal §\n")
	p.storeLog(p.SessionRoot(), 1, func([]byte) []byte { return lab.ZstdFrame([]byte(p.plant("a session log", "§\n"))) })
	p.file(keysFile, "§\nA: § §: [\n")
	p.file(".env", "PATH=§\nDSH_TOKEN=§\n")
	p.file(settingsFile, "mail:\n  password §\n  token：§\n  other: \"§\n")
	p.readEverything("SETTINGS")
	p.file("profiles/web/node_modules/dsh-diary/cordis.patch.yml", "- token: §\n\t- § [")
	p.file(patchFile, "- id: talker\n  config:\n    apiKey: |\n      §\n   token: '§\n")
	p.file(homePatch, "§\n")
	p.readEverything("CORDIS_PATCH_INVALID")
	p.file(manifestFile, `{"token": "§",`+"\n"+`"url": "https://me:§@git.invalid" oops`)
	p.readEverything("CORDIS_PATCH_INVALID")
	p.run("recover --dry-run", "cordis.patch.yml")
	p.run("rollback --json "+saved, "changes")

	caches, _ := filepath.Glob(filepath.Join(p.User, ".cache", "dsh-doctor", "*"))
	for _, path := range caches {
		cache, _ := os.ReadFile(path)
		p.search("the cache", string(cache))
	}
}

package redact

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// In the tables, «…» marks the text that must become the mask, and all else must stay.
func marked(s string) (input, want string) {
	input = strings.NewReplacer("«", "", "»", "").Replace(s)
	for {
		before, rest, found := strings.Cut(s, "«")
		want += before
		if !found {
			return input, want
		}
		want += Mask
		_, s, _ = strings.Cut(rest, "»")
	}
}

func checkString(t *testing.T, f *Filter, input, want string) {
	t.Helper()
	got := f.String(input)
	if got != want {
		t.Errorf("String(%q)\n got %q\nwant %q", input, got, want)
	}
	if again := f.String(got); again != got {
		t.Errorf("String(%q) changed again\nfrom %q\n  to %q", input, got, again)
	}
}

var secretShapes = []string{
	"apiKey: «hunter2»",
	"password: «correct horse battery» # since May",
	`{"accessToken":"«a b\"c»","model":"deepseek-v4-pro"}`,
	`body {\"client_secret\":\"«swordfish»\",\"n\":1}`,
	"{ 'x-api-key': '«swordfish»', retries: 3 }",
	"Map(1) { 'authorization' => '«swordfish»' }",
	"{ password: «swordfish» }",
	"password: '«it''s mine»'",
	"{\n  apiKey: [\n    '«first one»',\n    '«second»'\n  ],\n  n: 1000\n}",
	"ran with DEEPSEEK_API_KEY=«abc123» and failed",
	"//registry.example.com/:_authToken=«0000-aaaa»",
	"OPENAI_KEY = \"«swordfish»\"",
	"API_KEY_BACKUP=«9f8e7d6c5b4a3f2e»",
	"request failed, Authorization: Bearer «abc.def-123».",
	"sent Basic «dXNlcjpwYXNz» twice",
	"bad key «sk-4f9a7c21e8b35d60», try another",
	`line\n«sk-4f9a7c21e8b35d60»`,
	"«ghp_" + "a1B2c3D4e5F6g7H8i9J0» «github_pat_" + "11AAbb22_ccDD33eeFF44» «xoxb-" + "1234-5678-abCD»",
	"«AKIA" + "ABCDEFGHIJKLMNOP» «npm_" + "a1B2c3D4e5F6g7H8i9J0k1» «AIza" + "SyA-1b2C3d4E5f6G7h8I9j0»",
	"got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln-bmF0».",
	"postgres://«bob:p@ss»@db.example/app",
	"https://«bob:a/b#c»@example.com/x",
	"dsh web: http://127.0.0.1:3080/?token=«abcDEF»&lang=zh",
	"https://example.com/v1?alt=json&key=«swordfish»#top",
	"sent dsh-auth-3080=«v1.abc»; Path=/",
	"https://hooks.slack.com/«services/T000/B000/a1B2c3D4»",
	"https://open.feishu.cn/open-apis/bot/v2/hook/«5d1c0a52-7b1e-4c55-9a0e-3f6f2f1c8d10» failed",
	"spawn server --token «abc123» --port 8080",
	"args: [ '--api-key', '«swordfish»', '--verbose' ]",
	"-----BEGIN RSA PRIVATE KEY-----\n«MIIEow»\n«IBAAKC==»\n-----END RSA PRIVATE KEY-----\nnext",
	"-----BEGIN PRIVATE KEY-----\n«MIIEow»\nthe log was cut here",
	" 3 |   password: «not my dog»\n 4 |   token: |\n 5 |     «wrapped text»\n 6 |   limit: 1000\n-------^",
	"密码：«hunter2»，请重试",
}

func TestStringMasksShapes(t *testing.T) {
	for _, row := range secretShapes {
		input, want := marked(row)
		checkString(t, New(), input, want)
	}
}

var innocentTexts = []string{
	"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	"5d1c0a52-7b1e-4c55-9a0e-3f6f2f1c8d10",
	"dsh-doctor rollback 2027-01-02T07-48-59-686Z-789574bc",
	"dsh-token-meter, @x/task-runner-for-everything, sk-learn-pipeline and npm_config_update_notifier",
	"credentials-local: <path> is readable beyond its owner",
	"failed to apply loader entry token-meter (@deepseek-ai/dsh-token-meter): token meter: steps do not pair up",
	"@acme/api-token: pending (waiting for service: credentials)",
	"dsh-auth-token: crashed",
	"dsh-auth-plugin: crashed",
	"$.apiKey missing required value",
	"the key DEEPSEEK_API_KEY is not set",
	"DEEPSEEK_API_KEY: not set",
	"apiKey: must be a string",
	"invalid token: server said no",
	"SyntaxError: Unexpected token '}'",
	"duplicate key: session-title",
	"apiKeyEnv: DEEPSEEK_API_KEY, maxTokens: 4096, tokenizer: gpt2",
	"apiKey: !!js process.env.DEEPSEEK_API_KEY",
	"{ apiKey: undefined, token: [Getter], password: '' }",
	"export DEEPSEEK_API_KEY=<your key> or TOKEN=${TOKEN} or API_KEY=sk-...",
	"Add this line:\n  DEEPSEEK_API_KEY: <your key>",
	"Credentials:\n  DEEPSEEK_API_KEY comes from the environment",
	"pass --token to send a Bearer token, or use Basic authentication",
	`"registry-auth-token": "^5.0.2"`,
	"git+ssh://git@example.com/a/b.git and http://localhost:3080/plugins/@acme/clock/client.js",
	"GET http://h/health/live, /pair, /api/pluginInventory/list and <base>/chat/completions",
	"and/or ./a/b.js ../c/d.js ~/e/f.js $DSH_HOME/配置/g/h.yml 1/2/2027",
	"缺少密钥：请设置 DEEPSEEK_API_KEY。",
	"DEEPSEEK_API_KEY: 未设置",
	"DEEPSEEK_API_KEY：来自环境变量",
	"tabs\tand\nlines",
}

func TestStringSparesInnocentText(t *testing.T) {
	f := New()
	f.HidePaths()
	for _, text := range innocentTexts {
		checkString(t, f, text, text)
	}
}

func TestStringNeutralises(t *testing.T) {
	for input, want := range map[string]string{
		"apiKey: \x1b[32m'swordfish'\x1b[39m": "apiKey: '<redacted>'",
		"a\x1b]0;title\ab\x1b]8;;url\x1b\\c":  "abc",
		"a\r\nb\rc\x00\x7f\u009b":             "a\nb\uFFFDc\uFFFD\uFFFD\uFFFD",
		"a\u202Eb\u2066\xff中文\x1b":            "a\uFFFDb\uFFFD\uFFFD中文\uFFFD",
	} {
		checkString(t, New(), input, want)
	}
}

func TestLearn(t *testing.T) {
	f := New()
	f.Learn("", "1234", "password", "deepseek-v4-pro", "${API_KEY}", Mask, `p@ss "w0rd"`, "q7Rt2Lm9Xc4Vb8Nz1Kp5")
	f.LearnFrom([]byte("auth:\n  provider: acme-cloud-eu1\napiKey: \"unclosed99\n\t- [\nMY_ROUTE: 0f1e2d3c4b5a69788796a5b4\n" +
		"token: old-value-1999\n    model: qwen25-coder\nurl: redis://:cachepass1@host\n"))
	f.LearnFrom([]byte("\xff\xfeT\x00O\x00K\x00E\x00N\x00=\x00w\x00i\x00d\x00e\x001\x002\x003\x004\x00"))
	for _, row := range []string{
		"1234 password deepseek-v4-pro ${API_KEY} acme-cloud-eu1 qwen25-coder",
		`«p@ss "w0rd"» «p@ss \"w0rd\"» «p%40ss+%22w0rd%22»`,
		"x«q7Rt2Lm9Xc4Vb8Nz1Kp5»x, clipped to ...«Xc4Vb8Nz1Kp5»",
		"«unclosed99» «0f1e2d3c4b5a69788796a5b4» «old-value-1999» «cachepass1» «wide1234»",
	} {
		input, want := marked(row)
		checkString(t, f, input, want)
	}
}

func TestJSON(t *testing.T) {
	f := New()
	f.Alias(`C:\Users\李`, "~")
	f.HidePaths()
	input := "{\n  \"z\": [1, \"\\u003ca\\u003e \\u0026 \\u4e2d\\\\\"],\n  \"C:\\\\Users\\\\李\\\\a\": \"token=\\\"abcd\\\"\\n\\u001b[0m\"\n}\n"
	want := "{\n  \"z\": [1, \"<a> & 中\\\\\"],\n  \"~\\\\a\": \"token=\\\"<redacted>\\\"\\n\"\n}\n"
	if got := f.JSON([]byte(input)); string(got) != want || !json.Valid(got) {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if got := f.JSON([]byte(`["cut token=abcd1234`)); strings.Contains(string(got), "abcd") {
		t.Errorf("malformed JSON leaked: %s", got)
	}
}

var configFiles = []string{
	"",
	"\uFEFFpassword: «not my dog»\r\nmodel: deepseek-v4-pro\r\n",
	"- id: a\n  config:\n    token: >-\n      «one: two»\n\n      «three»\n    limit: 1000",
	"- token: |\n    «text»\n  limit: 1000",
	"apiKeys:\n- «first»\n- '«second»'\nmodels:\n- third",
	"credentials:\n  # the work account\n  work: «swordfish»\n  more:\n    - «marlin»\nother: value",
	"secrets: {a: «swordfish», b: [«marlin», \"«tuna»\"]} # fish",
	"\"passwords\": [\n  \"«swordfish»\"\n],\n\"name\": \"value\"",
	"password: «wrapped over»\n  «two lines»\n   model: badly-indented",
	"password: &shared !!str «swordfish»\nother:\n  password: *shared",
	"# password: «swordfish»\n# token:\n#   - «marlin»\n# the token is kept elsewhere",
	"args:\n  - --token\n  - «swordfish»\n  - --password\n  - --verbose\ncmd: run --secret «marlin» now",
	"export DB_PASS=«two words»\nPORT=8080\nTOKEN=",
	"apiKey «abc12345»\npassword:«swordfish»\ntoken：«marlin»",
	"key: |\n  «-----BEGIN PRIVATE KEY-----»\n  «MIIE»\n  «-----END PRIVATE KEY-----»\nnext: 1",
	"-----BEGIN PRIVATE KEY-----\r\n«MIIE»\r\n-----END PRIVATE KEY-----",
	"route: «0f1e2d3c4b5a69788796a5b4c3d2e1f0»\nurl: https://mcp.example.com/servers/weather-and-climate/«q7Rt2Lm9Xc4Vb8Nz1Kp5»/events/stream",
	"apiKey: !!js «process.env.KEY ?? 'swordfish'»\ntoken: !!js process.env.TOKEN",
	"id: 5d1c0a52-7b1e-4c55-9a0e-3f6f2f1c8d10\nmodel: Qwen/Qwen2.5-Coder-32B-Instruct\napiKeyEnv: DEEPSEEK_API_KEY\nmaxTokens: 4096\nsampleOverCapGlobResults: false",
	`"dsh-api-token": "github:a/b#0f1e2d3c4b5a69788796a5b4c3d2e1f00f1e2d3c",` + "\nintegrity: sha512-q7Rt2Lm9Xc4Vb8Nz1Kp5q7Rt==",
}

func TestLines(t *testing.T) {
	for _, row := range configFiles {
		input, masked := marked(row)
		want := strings.Split(strings.ReplaceAll(masked, "\r\n", "\n"), "\n")
		if got := Lines(input); !slices.Equal(got, want) {
			t.Errorf("Lines(%q)\n got %q\nwant %q", input, got, want)
		}
	}
}

func TestIsSecret(t *testing.T) {
	for want, entries := range map[bool][][2]string{
		true: {
			{"apiKey", "abc123def456"}, {"password", "swordfish"}, {"GITHUB_TOKEN", "0f1e2d3c4b"},
			{"Authorization", "Bearer abc123def"}, {"anything", "sk-4f9a7c21e8b35d60"},
			{"url", "postgres://bob:hunter2@db/app"}, {"key", "q7Rt2Lm9Xc4Vb8Nz"},
		},
		false: {
			{"apiKeyEnv", "DEEPSEEK_API_KEY"}, {"apiKey", "DEEPSEEK_API_KEY"}, {"maxTokens", "4096"}, {"maxToken", "10000000"},
			{"tokenizer", "gpt2"}, {"apiKey", ""}, {"apiKey", "${KEY}"}, {"password", "$DB_PASSWORD"}, {"token", "%TOKEN%"},
			{"apiKey", "<your key>"}, {"apiKey", "sk-xxxxxxxxxxxxxxxxxxxx"}, {"password", "changeme"}, {"apiKey", "YOUR_API_KEY_HERE"},
			{"apiKey", "sk-no-key-required"}, {"apiKey", "ollama"}, {"apiKey", "在此填写你的密钥"}, {"Authorization", "Bearer ${TOKEN}"},
			{"privateKey", "~/.ssh/id_ed25519"}, {"tokenFile", "/run/secrets/t0k3n"}, {"key", "ctrl+shift+k"}, {"secret", "true"},
			{"publicKey", "q7Rt2Lm9Xc4Vb8Nz"}, {"id", "5d1c0a52-7b1e-4c55-9a0e-3f6f2f1c8d10"}, {"url", "postgres://bob:${PASS}@db/app"},
			{"prompt", "Never reveal a password: it is private."},
		},
	} {
		for _, entry := range entries {
			if IsSecret(entry[0], entry[1]) != want {
				t.Errorf("IsSecret(%q, %q) is not %v", entry[0], entry[1], want)
			}
		}
	}
}

package redact

import (
	"strings"
	"testing"
)

func TestChinesePunctuationHidesNothingAndIsKept(t *testing.T) {
	filter := New()
	filter.HidePaths()
	filter.HideUser("marlowe")
	for _, private := range []string{
		"sk-Zq7PRIVATE41c8e2b7a90d", "Bearer Zq7PRIVATE41c8e2", "apiKey=Zq7PRIVATE41c8e2", "https://ann:Zq7PRIVATE@example.test",
		"/home/PRIVATE/notes/a.yml", `C:\Users\PRIVATE\notes\a.yml`, `\\server\PRIVATE\notes\a.yml`, "sessions/--home-PRIVATE-thesis--",
		"https://example.test/PRIVATE/repo", "link:../PRIVATE/plugin", "PRIVATE@example.test", "marlowe",
	} {
		for _, around := range [][2]string{{"原因：", "。请重试"}, {"文件（", "）已损坏"}, {"甲、", "、乙丙"}, {"失败，", "，请重试"}, {"失败；", "；请重试"}, {"位于 ", " 之中"}} {
			got := filter.String(around[0] + private + around[1])
			if strings.Contains(got, "PRIVATE") || strings.Contains(got, "marlowe") || !strings.HasPrefix(got, around[0]) || !strings.HasSuffix(got, around[1]) {
				t.Errorf("%s%s%s became %s", around[0], private, around[1], got)
			}
		}
	}
}

package main

import (
	"regexp"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
)

var (
	// quotations are what stays as it is in any language: commands, and lines from files and plugins.
	quotations    = regexp.MustCompile(`(?m)dsh-doctor [ -~]*|^\s*(\d+ \||[>+#-]) ?.*`)
	englishPhrase = regexp.MustCompile(`\b[A-Za-z]+ [a-z]+ [a-z]+\b|(?i)\b(the|is|not|error|warning|info|done|healthy|usage|flags|default|unknown)\b[ :]`)
)

// inChinese runs the Doctor with --lang zh, and requires an exit status, some words, and no English.
func (w *world) inChinese(want int, args string, words ...string) {
	w.t.Helper()
	stdout, stderr, status := w.text(append(strings.Fields(args), "--lang", "zh_CN.UTF-8")...)
	said := stdout + stderr
	if english := englishPhrase.FindString(quotations.ReplaceAllString(said, "")); status != want || english != "" || strings.Contains(said, "%!") {
		w.t.Errorf("%s exited %d, want %d, with the English %q:\n%s", args, status, want, english, said)
	}
	for _, word := range words {
		if !strings.Contains(said, word) {
			w.t.Errorf("%s does not say %q:\n%s", args, word, said)
		}
	}
}

func TestAHarnessIsBrokenAndRecoveredInChinese(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.inChinese(0, "checkpoint", "健康检查点")
	w.Add(lab.Plugin{Name: "dsh-bomb", Top: "throw new Error('boom')"})
	w.replace(patchFile, "    size", "\tsize")
	w.inChinese(1, "scan", "错误  Profile \"web\" 无法启动", "此行用了制表符缩进。", "[CORDIS_PATCH_INVALID]")

	english, chinese := w.doctor(1, "scan"), w.doctor(1, "scan", "--lang=zh")
	for i, found := range english.Issues {
		if other := chinese.Issues[i]; other.Code != found.Code || other.Severity != found.Severity || other.Line != found.Line || other.Title == found.Title {
			t.Errorf("only the wording may differ, and it must: %+v, %+v", found, other)
		}
	}

	w.inChinese(0, "recover --yes", "将制表符缩进替换为空格；其余内容保持不变。", "停用 dsh-bomb", "可以启动")
	w.works()
	w.find(w.doctor(0, "scan"), "PLUGIN_DISABLED")
	if scanned, _, _ := w.text("scan"); !strings.Contains(scanned, "The Doctor switched off dsh-bomb") {
		t.Errorf("an English run does not know what a Chinese one did:\n%s", scanned)
	}
	w.inChinese(0, "checkpoint list", "修复前")
	w.inChinese(0, "report", "## dsh-doctor 报告", "已恢复")
	w.inChinese(0, "explain PORT_IN_USE", "请关闭它")
}

func TestHelpAndUsageErrorsAreChinese(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.inChinese(0, "--help", "用法：", "可用命令：", "显示此帮助")
	w.inChinese(0, "help recover", "dsh-doctor recover [选项]", "(默认 3080)")
	w.inChinese(0, "completion fish --help", "自动补全")
	for args, word := range map[string]string{
		"recovr": "你是不是想输入：recover", "status now": "没有命令", "status --nope": "未知选项：--nope", "status -Z": "未知的短选项",
		"ui --port x": "需要整数", "status --json=maybe": "true 或 false", "rollback": "需要一个参数：检查点", "checkpoint diff a b": "最多接受 1 个参数",
	} {
		w.inChinese(2, args, word)
	}
	if _, stderr, status := w.text("scan", "--lang", "fr"); status != 2 || !strings.Contains(stderr, `en (English) and zh (简体中文), not "fr"`) {
		t.Errorf("an unknown language exited %d: %s", status, stderr)
	}
}

package lang

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"
)

func TestTheEnvironmentChoosesTheLanguage(t *testing.T) {
	for settings, want := range map[string]Language{
		"LANG=zh_CN.UTF-8":                         Chinese,
		"LANG=zh_TW.Big5":                          Chinese,
		"LANG=de_DE.UTF-8":                         English,
		"LANG=zh_CN.GBK LC_MESSAGES=en_US":         English,
		"LC_MESSAGES=en_US LC_ALL=zh_SG":           Chinese,
		"LANG=en_US LANGUAGE=de:zh_CN:en":          Chinese,
		"LANG=zh_CN LANGUAGE=en":                   English,
		"LC_ALL=C LANGUAGE=zh LANG=zh_CN":          English,
		"LC_ALL=C DSH_DOCTOR_LANG=ZH-Hans":         Chinese,
		"LANG=zh_CN.UTF-8 DSH_DOCTOR_LANG=en":      English,
		"LANG=zh_CN.UTF-8 DSH_DOCTOR_LANG=klingon": Chinese,
	} {
		for _, name := range []string{"DSH_DOCTOR_LANG", "LC_ALL", "LC_MESSAGES", "LANGUAGE", "LANG"} {
			t.Setenv(name, "")
		}
		for setting := range strings.FieldsSeq(settings) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		if got := Detect(); got != want {
			t.Errorf("%s gives %s", settings, got)
		}
	}
}

func TestErrorsAreWordedWhenShownAndKeepTheirCauses(t *testing.T) {
	sentinel := Error("file is too large")
	err := Errorf("cannot copy the profile: %w", Errorf("%w: %w", sentinel, &fs.PathError{Op: "open", Path: "a", Err: fs.ErrClosed}))
	if got := err.Error(); got != "cannot copy the profile: file is too large: open a: file already closed" {
		t.Error(got)
	}
	Set(Chinese)
	defer Set(English)
	if got := err.Error(); got != "无法复制 profile：文件过大：open a: file already closed" {
		t.Error(got)
	}
	if !errors.Is(err, sentinel) || !errors.As(err, new(*fs.PathError)) || errors.Is(err, Error("file is too large")) {
		t.Error("the causes are mixed up")
	}
	if got := Sprintf("The Harness is still starting after %s", 90*time.Second); got != "已过 90 秒，Harness 仍在启动" {
		t.Error(got)
	}
}

func TestLinesBreakInProseAndNeverInNames(t *testing.T) {
	for _, want := range []string{
		"无|法|启|动：|它|坏|了。", "问|题|（已|损|坏）。|好", "位|于：|~/我的项目/配置.yml，|请|看", `"我的插件"。|它`, "dsh-a、|dsh-b", "plain,English.",
	} {
		if got := strings.Join(Pieces(strings.ReplaceAll(want, "|", "")), "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

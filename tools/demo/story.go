package main

import (
	"strings"

	"golang.org/x/text/encoding/unicode"

	"dsh-doctor/internal/lab"
)

const (
	patchFile    = "profiles/web/cordis.patch.yml"
	manifestFile = "profiles/web/package.json"

	firstPatch = `# My notes live with the project.
- id: notes
  config:
    folder: ./notes # 笔记
`
	laterEdit = `# Easier on the eyes.
- id: theme
  config:
    shade: dark
`
)

var innocents = []lab.Plugin{
	{Name: "dsh-notes", Config: "folder: ~/notes"},
	{Name: "dsh-theme", Config: "shade: light"},
	{Name: "dsh-weather", Config: "city: Hangzhou"},
}

func furnish(home *lab.Home) {
	home.Add(innocents...)
	home.Write(patchFile, firstPatch)
}

// The plugin comes first, since dsh installs nothing once the manifest is broken.
var mishaps = []struct {
	story  string
	happen func(*lab.Home)
}{
	{"A new plugin, dsh-turbo, ends the process without a word.", func(home *lab.Home) {
		home.Add(lab.Plugin{Name: "dsh-turbo", Apply: "process.exit(0)"})
	}},
	{"The patch gets a new entry, and the editor saves it as UTF-16.", func(home *lab.Home) {
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(firstPatch + laterEdit) // all text has a UTF-16 form
		home.Write(patchFile, saved)
	}},
	{"A hand edit leaves a trailing comma in package.json.", func(home *lab.Home) {
		home.Write(manifestFile, strings.Replace(home.Read(manifestFile), "\"dsh-turbo\"\n", "\"dsh-turbo\",\n", 1))
	}},
}

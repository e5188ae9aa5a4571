package redact

import (
	"os"
	"path/filepath"
	"testing"

	"dsh-doctor/internal/lab"
)

func pathFilter() *Filter {
	f := New()
	f.Alias("/home/ann", "~")
	f.Alias("/home/ann/.dsh/", "$DSH_HOME")
	f.Alias("/home/ann/我的 项目", "<project>")
	f.Alias(`C:\Users\Ann Lee\.dsh`, "$DSH_HOME")
	for _, ignored := range []string{"/", `C:\`, "", "relative"} {
		f.Alias(ignored, "<ignored>")
	}
	f.HidePaths()
	return f
}

var paths = map[string]string{
	"/home/ann/.dsh/settings.yaml:3:1":                             "$DSH_HOME/settings.yaml:3:1",
	"in /home/ann/.dsh. Or '/home/ann/.dsh-old'":                   "in $DSH_HOME. Or '~/.dsh-old'",
	"/home/anna/x.js and /mnt/home/ann/y.js":                       "<external-path>/x.js and <external-path>/y.js",
	"at f (file:///home/ann/%E6%88%91%E7%9A%84%20项目/a.js:1:2)":     "at f (file://<project>/a.js:1:2)",
	"无法读取/home/ann/.dsh/a.yml，以及/opt/b/c.yml。":                     "无法读取$DSH_HOME/a.yml，以及<external-path>/c.yml。",
	`c:\users\ANN LEE\.dsh\a "C:\\Users\\Ann Lee\\.dsh\\b"`:        `$DSH_HOME\a "$DSH_HOME\\b"`,
	"C:/Users/Ann Lee/.dsh/a file:///C:/Users/Ann%20Lee/.dsh/b":    "$DSH_HOME/a file://$DSH_HOME/b",
	"/usr/lib/node_modules/a/node_modules/@b/c/index.js:7":         "<external-path>/node_modules/@b/c/index.js:7",
	`at C:\Program Files (x86)\nodejs\node_modules\npm\a.js:1 now`: "at <external-path>/node_modules/npm/a.js:1 now",
	`/home/bob, /Users/bob/ and C:\Users\Bob O'Neil is gone`:       "<external-path>, <external-path> and <external-path> is gone",
	"open '/Volumes/my old disk/a b.txt' failed":                   "open '<external-path>/a b.txt' failed",
	"/Users/Bob Ray/Library/Application Support/x.json and lib/y":  "<external-path>/x.json and lib/y",
	`\\server\share\bob\a.yml`:                                     "<external-path>/a.yml",
	"link:/elsewhere/bob/src/plugin PATH=/usr/bin:/opt/bob/tools":  "link:<external-path>/plugin PATH=<external-path>/bin:<external-path>/tools",
	"http://h/home/ann/x?dir=/home/ann/y":                          "http://h/home/ann/x?dir=~/y",
}

func TestHidePaths(t *testing.T) {
	for input, want := range paths {
		checkString(t, pathFilter(), input, want)
	}
}

func TestPathsStayUntilHidden(t *testing.T) {
	f := New()
	f.Alias("/home/ann", "~")
	for input := range paths {
		checkString(t, f, input, input)
	}
}

func TestAliasFollowsLinks(t *testing.T) {
	target, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	link := filepath.Join(t.TempDir(), "link")
	lab.NeedsLinks(t)
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	f := New()
	f.Alias(link, "$DSH_HOME")
	f.HidePaths()
	checkString(t, f, link+"/a "+target+"/b", "$DSH_HOME/a $DSH_HOME/b")
}

func TestAFolderThatLooksLikeASecretHidesNoLess(t *testing.T) {
	const home = "/srv/Xk29fQm7Lp03Zr81Vb/alice/harness"
	f := New()
	f.Alias(home, "$DSH_HOME")
	f.Learn("Xk29fQm7Lp03Zr81Vb")
	f.HidePaths()
	if got := f.String("cannot read " + home + "/settings.yaml"); got != "cannot read $DSH_HOME/settings.yaml" {
		t.Errorf("got %q", got)
	}
}

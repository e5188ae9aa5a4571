package harness

import (
	"flag"
	"fmt"
	"math/rand"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"dsh-doctor/internal/lab"
	"dsh-doctor/internal/yamlfile"
)

var stackCount = flag.Int("stacks", 400, "layer stacks to compare with the Harness")

type stack struct {
	Home     Home     `json:"home"`
	Profile  string   `json:"profile"`
	Overlays []string `json:"overlays"`
	Files    []string `json:"files"`
}

type composition struct {
	Accepted map[string]bool
	Read     bool
	Rows     []any
	Warnings []string
	Error    string
}

func generateStack(t *testing.T, home Home, seed int) stack {
	g := &generator{Rand: rand.New(rand.NewSource(int64(seed)))}
	s := stack{Home: home, Profile: "work", Files: []string{}}
	patch := func(path string) string {
		if !g.oneIn(60) {
			s.Files = append(s.Files, write(t, path, g.file()))
		}
		return path
	}
	dir := home.ProfileDir(s.Profile)
	var bundles []string
	for i := range g.Intn(4) {
		name := fmt.Sprint(g.pick("dsh-bundle", "@acme/bundle"), i)
		bundles = append(bundles, name)
		folder := filepath.Join(g.pick(dir, dir, home.Path("profiles"), string(home)), ModulesName, name)
		manifest := `{"dsh":{"bundle":{"patch":"./lib/patch.yml"}}}`
		if g.oneIn(40) {
			manifest = g.pick("{}", "{", "\ufeff"+manifest, `{"dsh":{"bundle":{"patch":7}}}`)
		}
		write(t, filepath.Join(folder, ManifestName), manifest)
		patch(filepath.Join(folder, "lib", "patch.yml"))
	}
	manifest := manifestOf(bundles...)
	if g.oneIn(30) {
		manifest = g.pick("{}", "[]", "null", `{"dsh":7}`, "\ufeff"+manifest, manifest+",", manifestOf("absent"),
			`{"dsh":{"profile":{"bundles":"a"}}}`, `{"dsh":{"profile":{"bundles":[7]}}}`)
	}
	write(t, filepath.Join(dir, ManifestName), manifest)
	patch(filepath.Join(dir, PatchName))
	if g.oneIn(2) {
		patch(home.Path(PatchName))
	}
	for i := range g.Intn(3) {
		s.Overlays = append(s.Overlays, patch(home.Path(fmt.Sprint("overlay", i, ".yml"))))
	}
	return s
}

// aliasedRows are patches that change a row which stands in two places. The generator seldom gets that far.
var aliasedRows = []string{
	"[{insert: [&r {id: a}, {id: g, group: true, config: [*r]}]}, {id: a, disabled: true}]",
	"[{insert: [&r {id: a}, {id: g, group: true}]}, {id: a, config: [1]}, {id: g, insert: [*r, *r]}, {id: a, disabled: true}]",
	"[{insert: [{id: g, group: true, config: &rows [{id: a}]}, {id: h, group: true, config: *rows}]}, {id: a, disabled: true}]",
}

func values(rows []*Row) []any {
	all := []any{}
	for _, row := range rows {
		all = append(all, row.Value())
	}
	return all
}

// hasNull finds an empty row, which stays in our tree for the scan to report and makes the Harness throw.
func hasNull(rows []*Row) bool {
	return slices.ContainsFunc(rows, func(row *Row) bool {
		return row.Node.Kind == yamlfile.Null || row.Get("group").Truthy() && hasNull(row.Children)
	})
}

// isWarningFor reports whether the Harness's warning has the skip's reason and id.
func isWarningFor(warning string, skip Skip) bool {
	id := asJSON(skip.Node.Get("id").Value())
	return strings.Contains(warning, map[SkipReason]string{
		NoID:         "id is required",
		NoSuchRow:    "entry " + id + " not found",
		NotAGroup:    "entry " + id + " is not a group",
		NameMismatch: "name mismatch for " + id,
	}[skip.Reason])
}

func TestCompositionEqualsTheHarness(t *testing.T) {
	setup, machine, in := realSetup(t)
	stacks := make([]stack, *stackCount)
	for seed := range stacks {
		stacks[seed] = generateStack(t, Home(machine.Path(fmt.Sprint(seed))), seed)
	}
	for _, patch := range aliasedRows {
		home := Home(machine.Path(fmt.Sprint(len(stacks))))
		write(t, home.Path("profiles/work", ManifestName), "{}")
		stacks = append(stacks, stack{home, "work", nil, []string{write(t, home.Path(PatchName), patch)}})
	}
	seen := map[string]int{}
	for seed, want := range lab.Ask[composition](machine, in, "compose.mjs", stacks) {
		setup.Home, setup.Overlays = stacks[seed].Home, stacks[seed].Overlays
		p := setup.Load(stacks[seed].Profile)
		var files string
		for _, layer := range p.Layers {
			files += fmt.Sprintf("\n=== %s\n%s", layer.File.Path, layer.File.Data)
			if accepted, written := want.Accepted[layer.File.Path]; written && accepted != layer.Sound() {
				t.Errorf("seed %d: the Harness accepts = %v: %q", seed, accepted, layer.File.Data)
			}
		}
		switch {
		case p.Composed() != want.Read:
			t.Fatalf("seed %d: composed = %v; the Harness: %s%s", seed, p.Composed(), want.Error, files)
		case !want.Read:
			seen["refused"]++
		case (len(p.BadInserts) > 0 || hasNull(p.Roots)) != (want.Error != ""):
			t.Fatalf("seed %d: %d bad inserts; the Harness: %s%s", seed, len(p.BadInserts), want.Error, files)
		case want.Error != "":
			seen["bad insert"]++
		case !reflect.DeepEqual(values(p.Roots), want.Rows):
			t.Fatalf("seed %d:\n got %s\nwant %s%s", seed, asJSON(values(p.Roots)), asJSON(want.Rows), files)
		case !slices.EqualFunc(want.Warnings, p.Skipped, isWarningFor):
			t.Fatalf("seed %d: skipped %v; the Harness: %q%s", seed, p.Skipped, want.Warnings, files)
		default:
			seen["same tree"]++
			for _, skip := range p.Skipped {
				seen[fmt.Sprint("skip reason ", skip.Reason)]++
			}
		}
	}
	t.Log(seen)
	if len(seen) != 7 || seen["same tree"] < len(stacks)/2 {
		t.Error("the generator no longer reaches every outcome")
	}
}

func TestStockProfilesEqualTheDump(t *testing.T) {
	setup, machine, _ := realSetup(t)
	machine.Write(PatchName, "- id: settings\n  config: {path: !!js dshHomePath('other.yaml')}\n")
	machine.Write("profiles/headless/package.json", manifestOf(BaseBundle, WebBundle, HeadlessBundle)) // as older releases wrote it
	for _, name := range []string{"web", "headless"} {
		before := machine.Snapshot()
		p := setup.Load(name)
		if !reflect.DeepEqual(before, machine.Snapshot()) {
			t.Errorf("%s: loading wrote to the home", name)
		}
		dump, err := yamlfile.Parse([]byte(machine.Dsh("--profile", name, "--dump-config")), yamlfile.Patch)
		must(t, err)
		if got, want := asJSON(values(p.Roots)), asJSON(dump.Root.Value()); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
		if !p.Composed() || len(p.Skipped)+len(p.Clashes()) > 0 || !p.Bundles[0].Shipped {
			t.Errorf("%s: composed %v, skipped %v, clashes %v", name, p.Composed(), p.Skipped, p.Clashes())
		}
		for _, row := range p.Rows() {
			if module := p.Resolve(row.Name()); module.Obstacle != NoObstacle {
				t.Errorf("%s: %s does not resolve: %+v", name, row.Name(), module)
			}
		}
	}
}

func TestClashesAndSwitchesEqualTheLoader(t *testing.T) {
	setup, machine, in := realSetup(t)
	spell := strings.NewReplacer("PLUGIN", "name: ./plugin.mjs", "GROUP", "name: 'cordis:group'").Replace
	var patches, dirs []string
	for _, rows := range []string{
		"{id: a, PLUGIN}, {id: b, PLUGIN}",
		"{id: a, PLUGIN}, {id: a, PLUGIN}",
		"{id: a, PLUGIN, disabled: true}, {id: a, PLUGIN, disabled: true}",
		"{id: 1, PLUGIN}, {id: 1.0, PLUGIN}",
		"{id: 1, PLUGIN, disabled: true}, {id: '1', PLUGIN, disabled: true}",
		"{id: 0, PLUGIN, disabled: true}, {id: 0, PLUGIN, disabled: true}, {id: b, PLUGIN}",
		"{id: a, PLUGIN, disabled: no}, {id: b, PLUGIN, disabled: 0}, {id: c, PLUGIN, disabled: ''}, {id: d, PLUGIN, disabled: []}",
		"{id: a, PLUGIN, disabled: !!js 'true'}, {id: b, PLUGIN, disabled: !!js 'false'}",
		`{id: a, PLUGIN, disabled: !!js "process.platform === 'win32'"}, {id: b, PLUGIN, disabled: !!js "process.platform != 'win32'"}`,
		"{id: a, PLUGIN, disabled: !!js 'HERE'}, {id: b, PLUGIN}",
		"{id: a, PLUGIN, config: [{id: b}, {id: b}]}",
		"{id: g, GROUP, group: true, config: [{id: a, PLUGIN}, {id: b, PLUGIN, disabled: true}]}",
		"{id: g, GROUP, group: true, disabled: true, config: [{id: a, PLUGIN, disabled: false}]}",
		"{id: g, GROUP, config: [{id: a, PLUGIN}, {id: a, PLUGIN}]}",
		"{id: g, GROUP, disabled: true, config: [{id: a, PLUGIN}, {id: a, PLUGIN}]}",
		"{id: g, GROUP, group: true, disabled: true, config: [{id: a, PLUGIN}, {id: a, PLUGIN}]}",
		"{id: g, GROUP, disabled: true, config: [{id: h, GROUP, group: true, config: [{id: a, PLUGIN}, {id: a, PLUGIN}]}]}",
		"{id: a, PLUGIN}, {id: g, GROUP, group: true, config: [{id: a, PLUGIN}]}",
	} {
		name := fmt.Sprint("配置 a+b@", len(dirs))
		dir := setup.Home.ProfileDir(name)
		patch := "- insert: [" + strings.ReplaceAll(spell(rows), "HERE", OnlyInProfile(name)) + "]"
		write(t, filepath.Join(dir, PatchName), patch)
		write(t, filepath.Join(dir, RootConfigName), "[]")
		write(t, filepath.Join(dir, "plugin.mjs"), "export function apply() {}")
		patches, dirs = append(patches, patch), append(dirs, dir)
	}
	for i, want := range lab.Ask[struct {
		Running []string
		Error   string
	}](machine, in, "loader.mjs", dirs) {
		p := setup.Load(filepath.Base(dirs[i]))
		var running []string
		for _, row := range p.Rows() {
			if !row.HoldsRows() && p.State(row) != Off {
				running = append(running, row.ID())
			}
		}
		slices.Sort(running)
		if len(p.Clashes()) > 0 {
			if !strings.Contains(want.Error, "duplicate loader entry id") {
				t.Errorf("%s\nwe see a clash; the loader: %+v", patches[i], want)
			}
		} else if want.Error != "" || !slices.Equal(slices.Compact(running), want.Running) {
			t.Errorf("%s\nwe run %v; the loader: %+v", patches[i], running, want)
		}
	}
}

func TestRowsRememberWhoSetEachKey(t *testing.T) {
	setup := Setup{Home: Home(t.TempDir())}
	dir := setup.Home.ProfileDir("work")
	write(t, dir+"/package.json", manifestOf("notes", "notes"))
	write(t, dir+"/node_modules/notes/package.json", `{"dsh":{"bundle":{"patch":"p.yml"}}}`)
	write(t, dir+"/node_modules/notes/p.yml", "- insert: [{id: n, name: notes/main, disabled: false}]")
	own := write(t, dir+"/"+PatchName, "- {id: n, disabled: true}")
	shared := write(t, setup.Home.Path(PatchName), "- {id: n, disabled: !!js process.env.OFF}")

	p := setup.Load("work")
	var owners []string
	for _, setting := range p.Row("n").History("disabled") {
		owners = append(owners, setting.Layer.Owner())
	}
	if !slices.Equal(owners, []string{"notes", own, shared}) || p.Row("n").Plugin() != "notes" || len(p.RowsOf(p.Bundle("notes"))) != 1 {
		t.Errorf("set by %v, brought by %s", owners, p.Row("n").Plugin())
	}
	withoutShared := p.After(Draft{shared: nil})
	got := []Switch{p.State(p.Row("n")), withoutShared.State(withoutShared.Row("n"))}
	if !slices.Equal(got, []Switch{Undecided, Off}) || !withoutShared.After(Draft{own: []byte("[]")}).Uses("n") || !Exists(shared) {
		t.Errorf("drafts give the states %v", got)
	}
}

package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"

	"dsh-doctor/internal/disk"
)

// interests maps each folder to watch, by its real path, to the names that matter in it.
// Names are in lower case, as some file systems ignore it.
type interests map[string]map[string]Kinds

const (
	anyName  = ""
	maxLinks = 40
)

func (in interests) want(dir, name string, kinds Kinds) {
	if in[dir] == nil {
		in[dir] = map[string]Kinds{}
	}
	in[dir][strings.ToLower(name)] |= kinds
}

// add walks down to a target as the system would. It wants each link on the way, and the last name, or the first that leads nowhere.
func (in interests) add(target Target) {
	dir, rest := split(target.Path)
	for links := 0; len(rest) > 0; {
		name := rest[0]
		path := filepath.Join(dir, name)
		rest = rest[1:]
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrPermission) {
			in.want(filepath.Dir(dir), filepath.Base(dir), target.Kinds)
			return
		}
		if err == nil && disk.IsLink(info.Mode()) && links < maxLinks {
			if to, err := os.Readlink(path); err == nil {
				in.want(dir, name, target.Kinds)
				if !filepath.IsAbs(to) {
					to = filepath.Join(dir, to)
				}
				root, names := split(to)
				dir, rest, links = root, append(names, rest...), links+1
				continue
			}
		}
		stops := err != nil || !info.IsDir()
		if stops || len(rest) == 0 {
			in.want(dir, name, target.Kinds)
		}
		if stops {
			return
		}
		dir = path
	}
	if target.Entries {
		in.want(dir, anyName, target.Kinds)
	}
}

func split(path string) (root string, names []string) {
	path = filepath.Clean(path)
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.FieldsFunc(path[len(volume):], func(r rune) bool { return r == filepath.Separator })
}

func (in interests) cover(others interests) bool {
	for dir, names := range others {
		for name := range names {
			if in[dir][name] == 0 {
				return false
			}
		}
	}
	return true
}

func (in interests) touchedBy(event fsnotify.Event) Kinds {
	path := filepath.Clean(event.Name)
	names := in[filepath.Dir(path)]
	kinds := names[anyName] | names[strings.ToLower(filepath.Base(path))]
	if event.Has(fsnotify.Remove | fsnotify.Rename | fsnotify.Chmod) {
		for _, inside := range in[path] {
			kinds |= inside
		}
	}
	return kinds
}

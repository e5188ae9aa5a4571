package session

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/parallel"
)

// file is something under the root that the Harness would take for a log, or stumble over.
type file struct {
	path    string
	stamp   stamp
	content content
	known   bool // content is filled in
	lasting bool // and holds for as long as the stamp does
	gone    bool // it was removed before it could be read
}

func findFiles(ctx context.Context, root Root) []*file {
	var files []*file
	var folders []string
	projects, refused := list(root.Dir)
	files = append(files, refused...)
	for _, project := range projects {
		if !project.IsDir() {
			continue
		}
		dir := filepath.Join(root.Dir, project.Name())
		entries, refused := list(dir)
		files = append(files, refused...)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); entry.IsDir() {
				folders = append(folders, path)
			} else if entry.Type().IsRegular() && IsLogName(entry.Name()) {
				files = append(files, statFile(path)...)
			}
		}
	}
	found := make([][]*file, len(folders))
	parallel.Do(ctx, len(folders), func(_, i int) { found[i] = newestLogs(root, folders[i]) })
	return append(files, slices.Concat(found...)...)
}

// newestLogs is a session folder's logs that Live would keep. A Harness that upgrades a log leaves the old one behind.
// It never reads that again, but still refuses to list anything while it has the name of the other compression.
func newestLogs(root Root, folder string) []*file {
	entries, files := list(folder)
	var live highest
	for _, entry := range entries {
		live = live.with(root, generation(entry.Name()))
	}
	for _, entry := range entries {
		name, claimed := entry.Name(), generation(entry.Name())
		if live.has(claimed) || 0 <= claimed && claimed < live.read && root.ReadsLater(live.read) && name != root.LogName(claimed) {
			files = append(files, statFile(filepath.Join(folder, name))...)
		}
	}
	return files
}

func list(dir string) ([]fs.DirEntry, []*file) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	return entries, nil
}

func statFile(path string) []*file {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return unreadable(path, err)
	}
	return []*file{{path: path, stamp: stampOf(info)}}
}

// unreadable is nothing for what does not exist, which is the one error that the Harness passes over.
func unreadable(path string, err error) []*file {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return []*file{{path: path, content: content{fault: fault{problem: Unreadable}}, known: true}}
}

package boot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/lang"
)

const (
	maxStagedFiles = 20000
	// neighbourLevels is how far above a folder its relative imports and dependencies may reach.
	neighbourLevels = 3
)

// Stage copies a plugin's folder, since pnpm changes the modes of what it links and a plugin may write beside its code.
// Its dependencies, its neighbours and the node_modules above it are linked, so that imports lead where they did.
func (c *Copy) Stage(ctx context.Context, folder string) (string, error) {
	if twin := c.shadow.twin(folder); twin != "" && harness.Exists(filepath.Join(twin, harness.ManifestName)) {
		return twin, nil
	}
	c.staged = harness.RealPath(folder)
	staged, files := c.counterpart(sourceArea, c.staged), 0
	var linked []string
	err := c.copyTree(ctx, c.staged, staged, func(rel string) bool {
		files++
		name, path := filepath.Base(rel), filepath.Join(c.staged, rel)
		isLinked := name == harness.ModulesName || name == harness.DotenvName || name == harness.CredentialsName
		if isLinked {
			linked = append(linked, path)
		}
		return isLinked || name == ".git" || path == c.scratch || files > maxStagedFiles
	})
	if files > maxStagedFiles {
		return "", lang.Errorf("the folder has more than %d files outside node_modules; pack it, and try the tarball", maxStagedFiles)
	}
	for level, dir := 0, c.staged; dir != filepath.Dir(dir); level, dir = level+1, filepath.Dir(dir) {
		entries, _ := os.ReadDir(filepath.Dir(dir))
		for _, entry := range entries {
			isNeighbour := level < neighbourLevels && (entry.IsDir() || slices.Contains([]string{".js", ".mjs", ".cjs", ".json", ".tgz"}, filepath.Ext(entry.Name())))
			if entry.Name() != filepath.Base(dir) && (isNeighbour || entry.Name() == harness.ModulesName) {
				path := filepath.Join(filepath.Dir(dir), entry.Name())
				_ = link(path, c.counterpart(sourceArea, path)) // most are never needed, and some are other users'
			}
		}
	}
	for _, path := range linked {
		err = errors.Join(err, link(path, c.counterpart(sourceArea, path)))
	}
	return staged, err
}

// copyTree copies a folder so that the two share no file. Links within it or the profile lead to the copy, and others where they did.
func (c *Copy) copyTree(ctx context.Context, from, to string, skip func(rel string) bool) error {
	from = harness.RealPath(from)
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		rel, _ := harness.Within(from, path)
		switch twin, skipped := filepath.Join(to, rel), skip(rel); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped:
		case disk.IsLink(entry.Type()):
			return c.copyLink(path, twin, from, to)
		case entry.IsDir():
			return os.MkdirAll(twin, 0o700)
		case entry.Type().IsRegular():
			return disk.CopyFile(path, twin)
		}
		return nil
	})
}

func (c *Copy) copyLink(path, twin, from, to string) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	if rel, inside := harness.Within(from, target); inside {
		target = filepath.Join(to, rel)
	} else if rel, inside := harness.Within(harness.RealPath(c.shadow.real.Dir), target); inside {
		target = filepath.Join(c.Dir, rel)
	}
	return disk.LinkLike(path, target, twin)
}

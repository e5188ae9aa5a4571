package boot

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"dsh-doctor/internal/session"
)

// placeSessions copies the head of each log, which is all that a boot reads. A link would let a plugin write to the real logs.
func (s *shadow) placeSessions(root, target string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(rel string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, rel)
		switch {
		case err != nil:
			return nil //nolint:nilerr // a scan reports what cannot be read
		case s.real.Draft.Removes(path) && entry.IsDir():
			return fs.SkipDir
		case s.real.Draft.Removes(path) || !entry.Type().IsRegular() || !session.IsLogName(entry.Name()):
			return nil
		}
		log, err := os.Open(path)
		if err != nil {
			return link(path, filepath.Join(target, rel))
		}
		defer func() { _ = log.Close() }()
		head, err := io.ReadAll(io.NewSectionReader(log, 0, session.HeadLength(log)))
		if err != nil {
			return err
		}
		return writeFile(filepath.Join(target, rel), head, 0o600)
	})
}

package boot

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/session"
)

// placeSessions copies the head of each log, which is all that a boot reads. A link would let a plugin write to the real logs.
func (s *shadow) placeSessions(root, target string) error {
	for path, content := range s.real.Draft {
		if rel, inside := harness.Within(root, path); inside && content != nil {
			if err := copyHead(bytes.NewReader(content), filepath.Join(target, rel)); err != nil {
				return err
			}
		}
	}
	return fs.WalkDir(os.DirFS(root), ".", func(rel string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, rel)
		_, drafted := s.real.Draft[path]
		switch {
		case err != nil:
			return nil //nolint:nilerr // a scan reports what cannot be read
		case drafted && entry.IsDir():
			return fs.SkipDir
		case drafted || !entry.Type().IsRegular() || !session.IsLogName(entry.Name()):
			return nil
		}
		log, err := os.Open(path)
		if err != nil {
			return link(path, filepath.Join(target, rel))
		}
		defer func() { _ = log.Close() }()
		return copyHead(log, filepath.Join(target, rel))
	})
}

func copyHead(log io.ReaderAt, target string) error {
	head, err := io.ReadAll(io.NewSectionReader(log, 0, session.HeadLength(log)))
	if err != nil {
		return err
	}
	return writeFile(target, head, 0o600)
}

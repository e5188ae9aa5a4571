// Package watch tells when paths change, whether or not they exist yet. It watches folders and
// never files, since an editor that saves by rename leaves a file's watch on the old copy.
package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"dsh-doctor/internal/lang"
)

// Kinds is a set of flags that the caller defines, by which it learns what sort of thing has changed.
type Kinds uint8

// Unknown stands for changes that were lost, as when the system's queue of events overflows.
const Unknown = ^Kinds(0)

// Target is an absolute path to follow.
type Target struct {
	Path string
	// Kinds must not be zero.
	Kinds Kinds
	// Entries asks for all that lies directly in the folder at Path, too.
	Entries bool
}

// Watcher gathers changes until they are asked for. One goroutine may use it.
type Watcher struct {
	system *fsnotify.Watcher
	// held is each watched folder as it was then, since another may take its name.
	held map[string]fs.FileInfo
	wake chan struct{}

	mutex   sync.Mutex
	wanted  interests
	pending Kinds
}

// New makes a watcher that follows nothing yet.
func New() (*Watcher, error) {
	system, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, explain(err)
	}
	w := &Watcher{system: system, held: map[string]fs.FileInfo{}, wake: make(chan struct{}, 1)}
	go w.gather()
	return w, nil
}

// Close ends all watches.
func (w *Watcher) Close() { _ = w.system.Close() }

func explain(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) {
		return lang.Errorf("the system's limit on file watches is reached; close an editor or a dev server, or raise the limit "+
			"(on Linux fs.inotify.max_user_watches and fs.inotify.max_user_instances, on macOS ulimit -n): %w", err)
	}
	return lang.Errorf("cannot watch for changes: %w", err)
}

func (w *Watcher) gather() {
	for {
		select {
		case event, open := <-w.system.Events:
			if !open {
				return
			}
			w.mutex.Lock()
			kinds := w.wanted.touchedBy(event)
			w.mutex.Unlock()
			w.Recheck(kinds)
		case _, open := <-w.system.Errors:
			if !open {
				return
			}
			w.Recheck(Unknown)
		}
	}
}

// Recheck counts kinds as changed.
func (w *Watcher) Recheck(kinds Kinds) {
	if kinds == 0 {
		return
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.pending |= kinds
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Watcher) take() (kinds Kinds) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	kinds, w.pending = w.pending, 0
	return kinds
}

// Next returns what has changed since it was last asked, and waits if nothing has. It returns zero when ctx ends.
func (w *Watcher) Next(ctx context.Context) Kinds {
	for {
		if kinds := w.take(); kinds != 0 {
			return kinds
		}
		select {
		case <-w.wake:
		case <-ctx.Done():
			return 0
		}
	}
}

// Within is Next with a limit on the wait.
func (w *Watcher) Within(ctx context.Context, limit time.Duration) Kinds {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return w.Next(ctx)
}

// Follow replaces the targets. It reports whether it watches anything new, whose earlier changes
// went unseen, and lists the folders that the user's account may not watch.
func (w *Watcher) Follow(targets []Target) (grew bool, refused []string, err error) {
	wanted := interests{}
	for _, target := range targets {
		wanted.add(target)
	}
	w.mutex.Lock()
	grew, w.wanted = !w.wanted.cover(wanted), wanted
	w.mutex.Unlock()

	live := w.system.WatchList()
	for dir, then := range w.held {
		if now, err := os.Stat(dir); wanted[dir] == nil || err != nil || !os.SameFile(then, now) || !slices.Contains(live, dir) {
			_ = w.system.Remove(dir) // the system may have dropped it already
			delete(w.held, dir)
		}
	}
	for dir := range wanted {
		if w.held[dir] != nil {
			continue
		}
		info, err := os.Stat(dir)
		if err == nil {
			os.SameFile(info, info) // Windows reads a folder's identity at the first comparison, which must be now
			err = w.system.Add(dir)
		}
		switch {
		case err == nil:
			w.held[dir], grew = info, true
		case errors.Is(err, fs.ErrPermission):
			refused = append(refused, dir)
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			grew = true // it went just now, and the next call finds its parent
		default:
			return false, nil, explain(&fs.PathError{Op: "watch", Path: dir, Err: err})
		}
	}
	slices.Sort(refused)
	return grew, refused, nil
}

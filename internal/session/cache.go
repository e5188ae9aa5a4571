package session

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"dsh-doctor/internal/disk"
)

const maxCacheBytes = 256 << 20

// cache keeps the content of one root's files between runs. Whatever goes wrong with it, files are only read again.
// Its file is a digest and then the entries. The zero cache keeps nothing.
type cache struct {
	path string
	// verifier goes into the digest. It is the running program's stamp, so no other build's verdict is ever trusted.
	verifier stamp
	stored   []byte
}

func openCache(dir string, root Root) cache {
	if dir == "" {
		return cache{}
	}
	program, err := os.Executable()
	if err != nil {
		return cache{}
	}
	info, err := os.Stat(program)
	if err != nil {
		return cache{}
	}
	// One file for each copy of the Doctor, or the plugin's and the command's would keep discarding each other's.
	name := sha256.Sum256(fmt.Append(nil, root, program))
	c := cache{path: filepath.Join(dir, fmt.Sprintf("sessions-%x", name[:12])), verifier: stampOf(info)}
	if data, err := disk.Read(c.path, maxCacheBytes); err == nil && len(data) >= sha256.Size {
		if entries := data[sha256.Size:]; bytes.Equal(data[:sha256.Size], c.digest(entries)) {
			c.stored = entries
		}
	}
	return c
}

func (c cache) digest(entries []byte) []byte {
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, c.verifier)
	hash.Write(entries)
	return hash.Sum(nil)
}

// recall fills in the files that have not changed. They are sorted by path, like the entries.
func (c cache) recall(files []*file) {
	for in := (codec{data: c.stored, reading: true}); len(in.data) > 0 && len(files) > 0; {
		var entry file
		in.file(&entry)
		for len(files) > 1 && files[0].path < entry.path {
			files = files[1:]
		}
		if f := files[0]; f.path == entry.path && f.stamp == entry.stamp && !f.known && !in.broken {
			f.content, f.known, f.lasting = entry.content, true, true
		}
	}
}

func (c cache) keep(files []*file) {
	if c.path == "" {
		return
	}
	out := codec{data: make([]byte, 0, len(c.stored))}
	for _, f := range files {
		if f.lasting {
			out.file(f)
		}
	}
	if !bytes.Equal(out.data, c.stored) {
		_ = disk.Write(c.path, append(c.digest(out.data), out.data...), 0o600)
	}
}

// codec reads or writes entries, so that their layout is spelled out once.
type codec struct {
	data            []byte
	reading, broken bool
}

func (c *codec) file(f *file) {
	s, x := &f.stamp, &f.content
	for _, text := range []*string{&f.path, &x.id, &x.cwd} {
		c.text(text)
	}
	for _, number := range []*int64{&s.size, &s.modified, &s.changed, &s.inode, &x.createdAt, &x.Events, &x.Turns, &x.Prompts} {
		c.number(number)
	}
	c.fault(&x.fault)
	count := int64(len(x.unknown))
	c.number(&count)
	for i := range min(count, maxUnknownTypes) {
		if c.reading {
			x.unknown = append(x.unknown, unknownType{})
		}
		c.text(&x.unknown[i].name)
		c.fault(&x.unknown[i].fault)
	}
}

func (c *codec) fault(f *fault) {
	row := int64(f.row)
	c.text((*string)(&f.problem))
	c.number(&row)
	c.number(&f.offset)
	f.row = int(row)
}

func (c *codec) number(number *int64) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, *number)
	} else if value, width := binary.Varint(c.data); width > 0 {
		*number, c.data = value, c.data[width:]
	} else {
		c.data, c.broken = nil, true
	}
}

func (c *codec) text(text *string) {
	length := int64(len(*text))
	switch c.number(&length); {
	case !c.reading:
		c.data = append(c.data, *text...)
	case length >= 0 && length <= int64(len(c.data)):
		*text, c.data = string(c.data[:length]), c.data[length:]
	default:
		c.data, c.broken = nil, true
	}
}

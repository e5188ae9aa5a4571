package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// file is a member of an archive.
type file struct {
	name       string
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// fixedTime dates every member, so that the same source packs to the same bytes. It is the date that npm uses.
var fixedTime = time.Date(1985, time.October, 26, 8, 15, 0, 0, time.UTC)

func (r release) packArchive(p platform, binary, license file) error {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return err
	}
	files := []file{binary, license, {name: "README.md", data: readme}}
	name := fmt.Sprintf("dsh-doctor_%s_%s_%s", r.version, p.os, p.arch)
	if p.os == "windows" {
		return r.save(name+".zip", writeZip, name, files)
	}
	return r.save(name+".tar.gz", writeTarball, name, files)
}

// save writes an archive that holds the files in one folder.
func (r release) save(name string, format func(io.Writer, string, []file) error, folder string, files []file) error {
	var packed bytes.Buffer
	if err := format(&packed, folder, files); err != nil {
		return err
	}
	target := filepath.Join(r.out, name)
	fmt.Printf("%s (%d kB)\n", target, packed.Len()/1000)
	return os.WriteFile(target, packed.Bytes(), 0o644)
}

func writeTarball(w io.Writer, folder string, files []file) error {
	zipper := gzip.NewWriter(w)
	archive := tar.NewWriter(zipper)
	for _, f := range files {
		if err := archive.WriteHeader(&tar.Header{Name: path.Join(folder, f.name), Mode: int64(f.mode()), Size: int64(len(f.data)), ModTime: fixedTime}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipper.Close())
}

func writeZip(w io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: path.Join(folder, f.name), Method: zip.Deflate, Modified: fixedTime}
		header.SetMode(f.mode())
		member, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := member.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeChecksums lists all of this version's files, an earlier run's too, in the format of sha256sum.
func (r release) writeChecksums() error {
	entries, err := os.ReadDir(r.out)
	if err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasPrefix(name, "dsh-doctor_"+r.version+"_") && !strings.HasSuffix(name, "-"+r.version+".tgz") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(r.out, name))
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

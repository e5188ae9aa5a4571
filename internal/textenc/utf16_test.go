package textenc

import "testing"

func TestUTF16(t *testing.T) {
	for name, c := range map[string]struct {
		src, want    string
		is, lossless bool
	}{
		"little endian":        {"\xFF\xFEa\x00\x2D\x4E", "a中", true, true},
		"big endian":           {"\xFE\xFF\x00a\xD8\x3D\xDE\x00", "a😀", true, true},
		"unmarked little":      {"{\x00}\x00", "{}", true, true},
		"unmarked big":         {"\x00[\x00]", "[]", true, true},
		"unmarked Chinese":     {"#\x00\x2D\x4E", "#中", true, true},
		"only a mark":          {"\xFF\xFE", "", true, true},
		"half a unit":          {"\xFF\xFEa\x00b", "", true, false},
		"half a pair":          {"\xFF\xFE\x3D\xD8a\x00", "", true, false},
		"UTF-8":                {"名字: x", "", false, false},
		"UTF-8 with padding":   {"{\x00\x00\x00", "", false, false},
		"zeros after a crash":  {"\x00\x00\x00\x00", "", false, false},
		"shorter than a guess": {"a", "", false, false},
	} {
		text, ok := FromUTF16([]byte(c.src))
		if is := IsUTF16([]byte(c.src)); is != c.is || ok != c.lossless || string(text) != c.want {
			t.Errorf("%s: IsUTF16 = %v, FromUTF16 = %q, %v", name, is, text, ok)
		}
	}
}

package lang

func init() { tables = append(tables, zhDisk) }

var zhDisk = []entry{
	{"the copy would lie inside the original", "副本会位于原目录之内"},
	{"file is too large", "文件过大"},
	{"not a regular file", "不是普通文件"},
}

package lang

func init() { tables = append(tables, zhFinding) }

var zhFinding = []entry{
	{"%s and %d more", "%s 及另外 %d 项"},
	{"%s and %s", "%s 和 %s"},
	{"error", "错误"},
	{"warning", "警告"},
	{"info", "提示"},
}

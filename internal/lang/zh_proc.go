package lang

func init() { tables = append(tables, zhProc) }

var zhProc = []entry{
	{"create job object: %w", "无法创建作业对象：%w"},
	{"join job object: %w", "无法加入作业对象：%w"},
	{"%s cannot be given an argument with a quote or a line break", "无法向 %s 传递含引号或换行的参数"},
	{"%s[%d bytes left out]\n%s", "%s[已省略 %d 字节]\n%s"},
}

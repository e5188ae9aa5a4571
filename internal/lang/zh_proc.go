package lang

func init() { tables = append(tables, zhProc) }

var zhProc = []entry{
	{"create job object: %w", "无法创建作业对象：%w"},
	{"join job object: %w", "无法加入作业对象：%w"},
	{"%s[%d bytes left out]\n%s", "%s[已省略 %d 字节]\n%s"},
}

package lang

func init() { tables = append(tables, zhClientJS) }

var zhClientJS = []entry{
	{"compile scripts with node: %w", "用 node 编译脚本失败：%w"},
	{"compile scripts with node: it gave no verdicts", "用 node 编译脚本失败：没有返回结果"},
}

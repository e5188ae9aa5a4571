package lang

func init() { tables = append(tables, zhLang) }

var zhLang = []entry{
	{"the Doctor speaks en (English) and zh (简体中文), not %q", "Doctor 只支持 en（English）和 zh（简体中文），不支持 %q"},
	{"%g seconds", "%g 秒"},
}

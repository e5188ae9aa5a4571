package lang

func init() { tables = append(tables, zhHarness) }

var zhHarness = []entry{
	{"cannot scan that path: %w; for a profile of your own home, use --profile NAME", "无法扫描该路径：%w；如需扫描自己主目录中的 profile，请使用 --profile NAME"},
	{"%s is a plugin, not a profile; check it with `dsh-doctor try --clean`", "%s 是插件而不是 profile；请用 `dsh-doctor try --clean` 检查"},
	{"%s is neither a Harness home, which has profiles/NAME, nor a profile, which has %s or a %s with dsh.profile", "%s 既不是 Harness 主目录（应含 profiles/NAME），也不是 profile（应含 %s，或带有 dsh.profile 的 %s）"},
	{"%q is not a profile name: give the name of a folder in $DSH_HOME/profiles, such as web", "%q 不是 profile 名称：请提供 $DSH_HOME/profiles 中的文件夹名，例如 web"},
	{"--dsh: no Harness at %s; give its dsh command or the folder of the package %s", "--dsh：%s 处没有 Harness；请提供它的 dsh 命令，或 %s 包所在的文件夹"},
	{"the Harness requires a login", "Harness 要求登录"},
	{"GET / answered %d", "GET / 返回了 %d"},
	{"%s was not answered (HTTP %d)", "%s 没有得到响应（HTTP %d）"},
	{"cannot find the Harness home; set DSH_HOME: %w", "找不到 Harness 主目录；请设置 DSH_HOME：%w"},
	{"The Harness starts, but its page cannot talk to it.", "Harness 能启动，但页面无法与它通信。"},
	{"The Harness starts, but its page shows only an error.", "Harness 能启动，但页面只显示错误。"},
	{"The Harness starts, but no conversation can be held.", "Harness 能启动，但无法进行对话。"},
	{"A part of the page is gone.", "页面会缺少一部分。"},
	{"The Harness ignores what you have set up there.", "Harness 会忽略你在那里做的设置。"},
}

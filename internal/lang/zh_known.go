package lang

func init() { tables = append(tables, zhKnown) }

var zhKnown = []entry{
	{"the plugin's default", "插件的默认值"},
	{"the profile's package.json", "该 profile 的 package.json"},
	{"the config of row %q", "插件行 %q 的配置"},
	{"the variable %s", "环境变量 %s"},
	{"the file %s", "文件 %s"},
	{"ends in /mcp", "以 /mcp 结尾"},
	{"The plugin adds its own paths to the server's root, so its requests miss and nothing is recalled. Take /mcp off.", "插件会在服务器根地址后拼接自己的路径，因此请求会落空，无法召回任何内容。请去掉 /mcp。"},
	{"ends in a slash", "以斜杠结尾"},
	{"PowerContext asks for an address without one, though the plugin drops it by itself.", "PowerContext 要求地址末尾不带斜杠，不过插件会自行去掉它。"},
	{"is not a whole header value", "不是完整的请求头值"},
	{"The plugin sends it as it is, and the server refuses it. Write the word Bearer, a space, and the token.", "插件会原样发送它，服务器则会拒绝。请依次写上 Bearer、一个空格和令牌。"},
	{"is a link to a checkout", "是指向源码目录的链接"},
	{"On Windows, remove the plugin before you add a tarball in its place.", "在 Windows 上，请先移除该插件，再改用压缩包安装。"},
	{"Turns go on without recall.", "对话可以继续，但没有记忆召回。"},
	{"is switched on", "已开启"},
	{"What tools return is stored on the server, with any secret that a command prints or a file holds.", "工具返回的内容会保存到服务器上，包括命令输出或文件中的任何机密信息。"},
}

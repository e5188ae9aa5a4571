package lang

func init() { tables = append(tables, zhCheckpoint) }

var zhCheckpoint = []entry{
	{"@@ line %d @@", "@@ 第 %d 行 @@"},
	{"@@ %d more lines @@", "@@ 还有 %d 行 @@"},
	{"%s is not a file that the Doctor may change", "%s 不是 Doctor 可以更改的文件"},
	{"checkpoint %s is damaged: its copy of %s is missing or does not match its hash", "检查点 %s 已损坏：其中 %s 的副本缺失或与哈希值不符"},
	{"checkpoint %s is damaged: its checkpoint.json does not match its checksum", "检查点 %s 已损坏：其 checkpoint.json 与校验和不符"},
	{"checkpoint %s was made by a newer dsh-doctor", "检查点 %s 是由更新版本的 dsh-doctor 创建的"},
	{"checkpoint %s names a path that the Doctor never restores: %s", "检查点 %s 含有 Doctor 绝不会恢复的路径：%s"},
	{"another dsh-doctor is working on this home; try again when it has finished", "另一个 dsh-doctor 正在处理此主目录；请等它结束后重试"},
	{"%s is damaged or from a newer dsh-doctor", "%s 已损坏，或来自更新版本的 dsh-doctor"},
	{"no checkpoint has the id %q; `dsh-doctor checkpoint list` shows them all", "没有 id 为 %q 的检查点；可用 `dsh-doctor checkpoint list` 查看全部检查点"},
	{"%d checkpoints start with %q; give more of the id", "有 %d 个检查点以 %q 开头；请输入更长的 id"},
	{"healthy", "健康"},
	{"pre-repair", "修复前"},
	{"manual", "手动"},
	{"changed", "已更改"},
	{"added", "已添加"},
	{"removed", "已移除"},
}

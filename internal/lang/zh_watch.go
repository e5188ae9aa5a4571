package lang

func init() { tables = append(tables, zhWatch) }

var zhWatch = []entry{
	{"the system's limit on file watches is reached; close an editor or a dev server, or raise the limit (on Linux fs.inotify.max_user_watches and fs.inotify.max_user_instances, on macOS ulimit -n): %w", "已达到系统的文件监视数上限；请关闭某个编辑器或开发服务器，或提高上限（Linux 上为 fs.inotify.max_user_watches 和 fs.inotify.max_user_instances，macOS 上为 ulimit -n）：%w"},
	{"cannot watch for changes: %w", "无法监视变化：%w"},
}

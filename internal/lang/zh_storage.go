package lang

func init() { tables = append(tables, zhStorage) }

var zhStorage = []entry{
	{"it is not a JSON object", "它不是 JSON 对象"},
	{"it is not valid JSON: %s", "它不是有效的 JSON：%s"},
	{"its unit header is missing or belongs to another store", "它的 unit 头缺失或属于其他存储"},
	{"it has format version %v and this Harness reads only version %d", "它的格式版本是 %v，而此 Harness 只能读取版本 %d"},
	{"its tables are malformed", "它的数据表格式有误"},
	{"a record does not have the fields that the Harness requires", "某条记录缺少 Harness 要求的字段"},
	{"its list of workspaces is malformed", "它的工作区列表格式有误"},
	{"its list of workspaces and their records disagree", "它的工作区列表与记录不一致"},
}

package storage

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"dsh-doctor/internal/harness"
)

// checkRecord reports whether a record is sound and, if not, whether it could be mended in place.
func checkRecord(store harness.Store, record object) (sound, mended bool) {
	switch {
	case record == nil:
		return false, false
	case store.Cache:
		return isCacheRecord(record), false
	case store.Table == "workspaces":
		return checkWorkspace(record)
	}
	return checkFeedback(record)
}

func isCacheRecord(record object) bool {
	rows, ok := record["rows"].(object)
	for _, value := range rows {
		row, _ := value.(object)
		_, hasValue := row["val"]
		ok = ok && hasValue && isInteger(row["ver"], 0) && isInteger(row["seq"], -1)
	}
	return ok && isIdentity(record["identity"])
}

// checkWorkspace gives up only on a record without a path; the other fields have harmless stand-ins.
func checkWorkspace(record object) (sound, mended bool) {
	folder, ok := record["path"].(string)
	if !ok {
		return false, false
	}
	const epoch = "1970-01-01T00:00:00.000Z"
	standIns := map[string]string{"title": path.Base(strings.ReplaceAll(folder, `\`, "/")), "createdAt": epoch, "updatedAt": epoch}
	record["sessionIds"], sound = texts(record["sessionIds"])
	for key, standIn := range standIns {
		if _, isText := record[key].(string); !isText {
			record[key], sound = standIn, false
		}
	}
	return sound, true
}

func checkFeedback(record object) (sound, mended bool) {
	items, ok := record["items"].([]any)
	if !ok || !isIdentity(record["session"]) {
		return false, false
	}
	messages, versions := map[string]bool{}, map[string]bool{}
	kept := slices.DeleteFunc(slices.Clone(items), func(value any) bool {
		item, _ := value.(object)
		message, _ := item["messageId"].(string)
		version, _ := item["version"].(string)
		note, hasNote := item["note"]
		noteText, _ := note.(string)
		created, _ := item["createdAt"].(float64)
		if message == "" || messages[message] || versions[version] || !uuid().MatchString(version) ||
			item["rating"] != "positive" && item["rating"] != "negative" ||
			hasNote && strings.TrimFunc(noteText, isJavaScriptSpace) == "" ||
			!isInteger(item["createdAt"], 0) || !isInteger(item["updatedAt"], created) {
			return true
		}
		messages[message], versions[version] = true, true
		return false
	})
	record["items"] = kept
	return len(kept) == len(items), true
}

var uuid = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?i:[\da-f]{8}-[\da-f]{4}-[1-8][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12})|0{8}(-0{4}){3}-0{12}|f{8}(-f{4}){3}-f{12})$`)
})

func isJavaScriptSpace(r rune) bool { return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r) }

func isIdentity(value any) bool {
	identity, _ := value.(object)
	cwd, hasCwd := identity["cwd"]
	_, cwdIsText := cwd.(string)
	return isInteger(identity["createdAt"], 0) && hasCwd == cwdIsText
}

func isInteger(value any, least float64) bool {
	number, ok := value.(float64)
	return ok && number >= least && number < 1<<53 && number == math.Trunc(number)
}

// texts returns the strings in a list, and whether it was a list of nothing else.
func texts(value any) (list []string, whole bool) {
	items, whole := value.([]any)
	list = []string{}
	for _, item := range items {
		if text, ok := item.(string); ok {
			list = append(list, text)
		}
	}
	return list, whole && len(list) == len(items)
}

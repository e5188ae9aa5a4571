package finding

import "strings"

// Command joins words into a line that pastes into sh, cmd and PowerShell.
// Words come from users' files, so one that no quoting makes safe in all three
// shells is replaced by a placeholder.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word == "" || strings.ContainsFunc(word, isUnquotable):
			quoted[i] = "NAME"
		case word[0] == '@' || strings.ContainsAny(word, " &|;<>()^*?[]{}#~,'"):
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

// Doctor is a command line of the Doctor's own, for a profile unless that is empty.
func Doctor(profile string, words ...string) string {
	if profile != "" {
		words = append(words[:len(words):len(words)], "--profile", profile)
	}
	return Command(append([]string{"dsh-doctor"}, words...)...)
}

func isUnquotable(r rune) bool { return r < ' ' || strings.ContainsRune("\"$`%!\\“”„", r) }

package report

import (
	"os"
	"path/filepath"

	"dsh-doctor/internal/harness"
	"dsh-doctor/internal/redact"
)

// Teach gives a filter the secrets of a setup, and the names for its folders.
func Teach(filter *redact.Filter, setup harness.Setup) {
	setup.TeachFolders(filter)
	setup.TeachSecrets(filter)
}

// TeachCheckout adds a checkout's secrets, and has its files shown relative to the working folder where they lie below it.
func TeachCheckout(filter *redact.Filter, cwd string, setup harness.Setup) {
	setup.TeachSecrets(filter)
	if isPublicBelow(cwd, setup.Checkout.Dir) {
		filter.Rename(cwd, ".")
	} else {
		filter.Alias(setup.Checkout.Dir, "<checkout>")
	}
}

// isPublicBelow reports whether path lies below dir, and the way there does not spell out the user's folder.
func isPublicBelow(dir, path string) bool {
	_, below := harness.Within(dir, path)
	user, _ := os.UserHomeDir() // without one, there is none to spell out
	toUser, aboveUser := harness.Within(dir, user)
	_, usersOwn := harness.Within(user, path)
	return below && (!aboveUser || toUser == "." || !usersOwn)
}

// Anonymize readies a filter for text that the user will publish.
func Anonymize(filter *redact.Filter) {
	user, _ := os.UserHomeDir() // the variables still name the account
	filter.HidePaths()
	filter.HideUser(filepath.Base(user), os.Getenv("USER"), os.Getenv("LOGNAME"), os.Getenv("USERNAME"), os.Getenv("SUDO_USER"))
}

package scan

import (
	"errors"
	"os"

	"dsh-doctor/internal/disk"
	"dsh-doctor/internal/dotenv"
	"dsh-doctor/internal/finding"
	"dsh-doctor/internal/harness"
)

func checkDotenvs(setup harness.Setup) (found findings) {
	for _, path := range setup.Dotenvs() {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			found = append(found, finding.New(finding.DotenvDirectory, finding.Say(".env is a folder, so the Harness ignores it"),
				finding.Say("It prints \"failed to load .env\" and goes on. A Python environment often has this name.")).At(finding.InFile(path)))
			continue
		}
		file := setup.Read(path)
		if errors.Is(file.Err, disk.ErrTooLarge) {
			found = append(found, tooLarge(path)...)
		}
		var names []string
		var place finding.Place
		for _, entry := range dotenv.Parse(file.Data) {
			if !setup.Refuses(path, entry.Name) {
				continue
			}
			if names == nil {
				place = finding.Position(path, file.Data, entry.Start)
			}
			names = append(names, entry.Name)
		}
		if names == nil {
			continue
		}
		f := finding.New(finding.DotenvReserved, harnessCannotStart(finding.Say("a .env file sets %s", finding.List(names))),
			finding.Say("Only the environment that launches the Harness may set this, because it decides what code runs or where requests go.")).At(place).About(names...)
		if path == setup.Home.Path(harness.DotenvName) {
			f = f.Try(finding.Say("Then set the variable in your shell, if you still need it."), "")
		} else {
			f = f.Needing(finding.Manual).Try(finding.Say("This file belongs to your project, so the Doctor leaves it alone. Move the variable to your shell, or start the Harness in another folder."), "")
		}
		found = append(found, f)
	}
	return found
}

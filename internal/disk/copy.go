package disk

import "os"

// LinkLike makes a link of the same kind as the link at model. Its target need not exist yet.
func LinkLike(model, target, link string) error {
	info, err := os.Lstat(model)
	if err != nil {
		return err
	}
	return linkLike(info, target, link)
}

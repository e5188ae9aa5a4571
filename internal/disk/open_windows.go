package disk

import "io"

func openSized(path string) (io.ReadCloser, int64, error) {
	file, info, err := openRegular(path)
	if err != nil {
		return nil, 0, err
	}
	return file, info.Size(), nil
}

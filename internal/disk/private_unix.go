//go:build unix

package disk

// ShutOutOthers leaves a folder from os.MkdirTemp to its owner alone, which its mode has done already.
func ShutOutOthers(string) error { return nil }

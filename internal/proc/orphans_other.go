//go:build !unix

package proc

// EndOrphans has nothing to do where a job object ends each tree with the Doctor that started it.
func EndOrphans(int) {}

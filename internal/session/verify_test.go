package session_test

import (
	"testing"

	"dsh-doctor/internal/session"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func verify(t *testing.T, root session.Root, options session.Options) []session.Log {
	t.Helper()
	logs, err := session.Verify(t.Context(), root, options)
	must(t, err)
	return logs
}

//go:build !unix

package main

func leaveSudo() error { return nil }

package main

import "os"

// peakBytes only lets the benchmark build here: the lab refuses Windows before anything is measured.
func peakBytes(*os.ProcessState) int64 { return 0 }

package main

import "errors"

func runBusy(options, *server, *report) error { return errors.New("--busy is not available") }

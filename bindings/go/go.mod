module ingle/delta

go 1.19

// Later versions ask for a newer Go. A program that already uses one keeps it.
require github.com/google/pprof v0.0.0-20240727154555-813a5fbdbec8

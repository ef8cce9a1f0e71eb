module ingle/tests/library

go 1.19

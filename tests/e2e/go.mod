module ingle/tests/e2e

go 1.19
